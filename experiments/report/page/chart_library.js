// The parts of Apache ECharts that the build bundles, and the style that all charts share.
import {BarChart, CustomChart, HeatmapChart, LineChart, ScatterChart} from 'echarts/charts';
import {
  DataZoomComponent, GridComponent, LegendPlainComponent, MarkLineComponent, TitleComponent, TooltipComponent,
  VisualMapContinuousComponent,
} from 'echarts/components';
import {format, init, use} from 'echarts/core';
import {SVGRenderer} from 'echarts/renderers';

use([
  BarChart, CustomChart, HeatmapChart, LineChart, ScatterChart, DataZoomComponent, GridComponent, LegendPlainComponent,
  MarkLineComponent, TitleComponent, TooltipComponent, VisualMapContinuousComponent, SVGRenderer,
]);

export {init as createChart};

const FONT_FAMILY = 'Helvetica, Arial, sans-serif';
export const BASE_OPTIONS = {animation: false, backgroundColor: '#fff', textStyle: {fontFamily: FONT_FAMILY}};
export const AXIS_STYLE = {
  nameLocation: /** @type {const} */ ('middle'),
  nameTextStyle: {color: '#3d4654'},
  axisLine: {show: true, onZero: false, lineStyle: {color: '#98a1ae'}},
  splitLine: {lineStyle: {color: '#edf0f3'}},
};
export const AXIS_LABEL_STYLE = {color: '#566070', hideOverlap: true};
// A logarithmic axis draws a smaller value at this one.
export const MIN_LOGARITHMIC_VALUE = 0.001;

/**
 * @param {string} text
 * @param {string} size such as "bold 14px"
 */
export function measureTextWidth(text, size) {
  return format.getTextRect(text, `${size} ${FONT_FAMILY}`).width;
}

/**
 * The options of a wrapping legend, and its height, for which the library reserves no space.
 * @param {string[]} names
 * @param {number} chartWidth
 * @param {number} top
 */
export function layOutLegend(names, chartWidth, top) {
  const [left, iconWidth, gap, rowHeight] = [8, 18, 10, 23];
  const width = chartWidth - 2 * left;
  const maxTextWidth = width - iconWidth - gap;
  let rowCount = 0;
  let rowWidth = Infinity;
  for (const name of names) {
    const entryWidth = iconWidth + 8 + Math.min(measureTextWidth(name, '12px'), maxTextWidth);
    if (rowWidth + entryWidth > width) [rowCount, rowWidth] = [rowCount + 1, 0];
    rowWidth += entryWidth + gap;
  }
  const legend = {
    data: names, left, top, width, padding: 0, itemWidth: iconWidth, itemHeight: 10, itemGap: gap,
    /** @param {string} name */
    formatter: (name) => format.truncateText(name, maxTextWidth, `12px ${FONT_FAMILY}`, '…'),
    textStyle: {color: '#1c2430'},
  };
  return {legend, height: rowCount * rowHeight};
}

/**
 * @param {import('echarts').EChartsOption} options
 * @param {number} width
 * @param {number} height
 */
export function renderSvg(options, width, height) {
  const chart = init(null, null, {renderer: 'svg', ssr: true, width, height});
  chart.setOption(options);
  const svg = chart.renderToSVGString();
  chart.dispose();
  return svg;
}
