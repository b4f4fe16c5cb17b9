// The page's entry point: decodes the embedded data and draws each block.
/** @import {Block, Chart} from './types.js' */
import {createChart} from './chart_library.js';
import {layOutChart, renderChartSvg} from './chart_options.js';
import {createDownloadButtons, createElement, createTooltip, observeWidth} from './dom.js';
import {showRegionMap} from './region_map.js';
import {showTimeline} from './timeline.js';

/** @returns {Promise<Block[]>} */
function decodePageData() {
  const text = atob(document.getElementById('page-data')?.textContent ?? '');
  const bytes = new Uint8Array(text.length).map((_, index) => text.charCodeAt(index));
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream('deflate'))).json();
}

/**
 * @param {HTMLElement} figure
 * @param {Chart} data
 */
function showChart(figure, data) {
  const plot = createElement('div', {className: 'plot'});
  figure.prepend(plot);
  figure.lastElementChild?.prepend(
    createDownloadButtons(data.fileStem, {svg: () => renderChartSvg(data), csv: () => data.csv}));
  const chart = createChart(plot, null, {renderer: 'svg', height: 1});
  const drawChart = () => {
    const {options, height} = layOutChart(data, plot.clientWidth);
    options.tooltip = {
      confine: true,
      formatter: (item) => createTooltip([item].flat().flatMap(({seriesName, name}) => [
        data.series.some((series) => series.name === seriesName) ? seriesName ?? '' : '', name,
      ])),
    };
    chart.resize({height});
    chart.setOption(options);
  };
  drawChart();
  observeWidth(plot, drawChart);
}

async function showBlocks() {
  const blocks = (await decodePageData()).filter((block) => block !== null);
  const elements = /** @type {NodeListOf<HTMLElement>} */ (document.querySelectorAll('[data-block]'));
  for (const [index, block] of blocks.entries()) {
    if (block.type === 'chart') showChart(elements[index], block);
    if (block.type === 'regionMap') showRegionMap(elements[index], block);
    if (block.type === 'timeline') showTimeline(elements[index], block);
    // Lets the browser paint and handle input. Unlike a timer, a message is not throttled in a background tab.
    await new Promise((resolve) => {
      const {port1, port2} = new MessageChannel();
      port1.onmessage = resolve;
      port2.postMessage(null);
    });
  }
  performance.mark('report-drawn');
}

showBlocks();
