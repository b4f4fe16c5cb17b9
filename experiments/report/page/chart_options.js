// Converts a chart's data to the library's options. It runs in the browser and in Node.js.
/** @import {CustomSeriesOption, EChartsOption, SeriesOption} from 'echarts' */
/** @import {Chart, Scale, Series} from './types.js' */
import {
  AXIS_LABEL_STYLE, AXIS_STYLE, BASE_OPTIONS, layOutLegend, measureTextWidth, MIN_LOGARITHMIC_VALUE, renderSvg,
} from './chart_library.js';
import {formatRounded} from './format.js';

const EXPORT_WIDTH = 560;
const PLOT_HEIGHT = 230;
// The Okabe-Ito palette is colorblind-safe. Symbols and dash patterns distinguish series in grayscale.
const COLORS = ['#0072b2', '#d55e00', '#009e73', '#cc79a7', '#e69f00', '#56b4e9', '#000000', '#8c6d1f'];
const SYMBOLS = ['circle', 'rect', 'triangle', 'diamond', 'arrow'];
const DASH_PATTERNS = [[], [], [7, 2], [3, 2], [9, 2, 2, 2]];

/**
 * @param {Scale} scale
 * @param {number} nameGap
 * @param {number[]} values
 */
function buildAxis(scale, nameGap, values) {
  const axis = {...AXIS_STYLE, name: scale.title, nameGap};
  if (scale.kind === 'categories') {
    const data = scale.ticks.map((tick) => tick.label);
    return {...axis, type: /** @type {const} */ ('category'), data, axisLabel: AXIS_LABEL_STYLE};
  }
  /** @param {number} value */
  const formatter = (value) =>
    scale.ticks.find((tick) => tick.position === value)?.label ?? String(Number(value.toPrecision(8)));
  const axisLabel = {...AXIS_LABEL_STYLE, formatter};
  if (scale.kind !== 'logarithmic') {
    return {...axis, type: /** @type {const} */ ('value'), scale: scale.kind === 'linear', axisLabel};
  }
  const logarithmicAxis = {...axis, type: /** @type {const} */ ('log'), axisLabel};
  if (scale.ticks.length === 0) return logarithmicAxis;
  const max = values.reduce((a, b) => Math.max(a, b), 2);
  const customValues = scale.ticks.map((tick) => tick.position).filter((position) => position <= max);
  return {...logarithmicAxis, min: 1, max, axisLabel: {...axisLabel, customValues}, axisTick: {customValues}};
}

/**
 * @param {Scale} scale
 * @param {number} value
 */
function clampToScale(scale, value) {
  return scale.kind === 'logarithmic' ? Math.max(value, MIN_LOGARITHMIC_VALUE) : value;
}

/**
 * @param {Series} series
 * @param {string} color
 * @returns {CustomSeriesOption[]}
 */
function buildErrorBars(series, color) {
  const data = series.points.flatMap(([x, , low, high]) => low === null ? [] : [[x, Math.max(low, 0), high]]);
  if (data.length === 0) return [];
  return [{
    type: 'custom', name: series.name, data, encode: {x: 0, y: [1, 2]}, silent: true, color,
    renderItem: (_, api) => {
      const [[x, low], [, high]] = [1, 2].map((dimension) => api.coord([api.value(0), api.value(dimension)]));
      const points = [[x - 3, low], [x + 3, low], [x, low], [x, high], [x - 3, high], [x + 3, high]];
      return {type: 'polyline', shape: {points}, style: {stroke: color, fill: 'none'}};
    },
  }];
}

/**
 * A data item's name is its tooltip.
 * @param {Chart} chart
 * @param {Series} series
 * @returns {SeriesOption[]}
 */
function buildSeries(chart, series) {
  const {name, points, style} = series;
  const color = series.color < 0 ? '#777' : COLORS[series.color % COLORS.length];
  const variant = Math.max(series.color, 0) % SYMBOLS.length;
  const data = points.map(([x, y, , , tooltip]) => ({
    name: tooltip, value: [clampToScale(chart.x, x), clampToScale(chart.y, y)],
  }));
  const common = {name, color, data, symbol: SYMBOLS[variant], symbolSize: 7};
  const isDense = chart.series.some((other) => other.points.length > 40);
  switch (style) {
    case 'heatMap':
      return [{
        type: 'heatmap', name, itemStyle: {borderColor: '#fff', borderWidth: 1},
        data: points.map(([x, y, , value, tooltip]) => ({name: tooltip, value: [x, y, value ?? 0]})),
        label: {
          show: chart.x.ticks.length <= 12 && chart.y.ticks.length <= 16,
          formatter: ({dataIndex}) => formatRounded(points[dataIndex][3] ?? 0),
        },
      }];
    case 'bars':
      return [{
        type: 'bar', name, color, stack: 'total', barCategoryGap: '16%',
        data: points.map(([x, y, low, , tooltip]) => ({name: tooltip, value: [x, y - (low ?? 0)]})),
      }];
    case 'referenceLine': {
      // An invisible point extends the y axis to the line.
      const x = chart.series.find((other) => other.style !== style && other.points.length > 0)?.points[0][0] ?? 0;
      const y = data[0].value[1];
      const lineStyle = {color, width: 1.5, type: [5, 4]};
      return [{
        type: 'line', name, color, lineStyle, symbol: 'none', itemStyle: {opacity: 0},
        data: [[clampToScale(chart.x, x), y]],
        markLine: {symbol: 'none', precision: 6, label: {show: false}, lineStyle: {...lineStyle, opacity: 1},
          data: [{name: formatRounded(y), yAxis: y}]},
      }];
    }
    case 'scatter':
      return [{...common, type: 'scatter', symbolSize: isDense ? 5.5 : 9, itemStyle: {opacity: 0.8}}];
    default: {
      const hasMarkers = style === 'markedLine' || points.length === 1;
      const lineStyle = {width: 1.8, type: DASH_PATTERNS[variant]};
      // Without markers, the symbols are transparent and only provide tooltips.
      const line = {...common, lineStyle, itemStyle: {opacity: hasMarkers ? 1 : 0}, showAllSymbol: true};
      return [{...line, type: 'line', emphasis: {itemStyle: {opacity: 1}}}, ...buildErrorBars(series, color)];
    }
  }
}

/**
 * @param {Chart} chart
 * @param {number} width
 * @returns {{options: EChartsOption, height: number}}
 */
export function layOutChart(chart, width) {
  const seriesList = chart.series.filter((series) => series.points.length > 0);
  const names = seriesList.filter((series) => series.name && series.style !== 'heatMap').map((series) => series.name);
  const titleWidth = width - 16;
  const legendTop = 10 + 18 * Math.ceil(1.1 * measureTextWidth(chart.title, 'bold 14px') / titleWidth);
  const {legend, height: legendHeight} = layOutLegend([...new Set(names)], width, legendTop);
  const top = legendTop + legendHeight + 10;
  const xValues = seriesList.flatMap((series) => series.points.map(([x]) => x));
  /** @type {EChartsOption} */
  const options = {
    ...BASE_OPTIONS,
    title: {
      text: chart.title, left: 8, top: 4, padding: 0,
      textStyle: {fontSize: 14, lineHeight: 18, color: '#1c2430', width: titleWidth, overflow: 'break'},
    },
    legend,
    grid: {left: 62, right: 22, top, height: PLOT_HEIGHT},
    xAxis: buildAxis(chart.x, 28, xValues),
    yAxis: buildAxis(chart.y, 44, []),
    series: seriesList.flatMap((series) => buildSeries(chart, series)),
  };
  if (seriesList[0]?.style === 'heatMap') {
    const values = seriesList[0].points.map((point) => point[3] ?? 0);
    options.visualMap = {
      type: 'continuous', show: false, min: Math.min(...values), max: Math.max(...values),
      inRange: {color: ['#e6f0fa', '#084081']},
    };
  }
  return {options, height: top + PLOT_HEIGHT + 48};
}

/** @param {Chart} chart */
export function renderChartSvg(chart) {
  const {options, height} = layOutChart(chart, EXPORT_WIDTH);
  return renderSvg(options, EXPORT_WIDTH, height);
}
