// The library's options for one run's timeline: up to three panels on one time axis.
/** @import {CustomSeriesOption, EChartsOption, SeriesOption} from 'echarts' */
/** @import {Run, TimelineEvent, TimeRange} from './run_data.js' */
import {AXIS_LABEL_STYLE, AXIS_STYLE, BASE_OPTIONS, layOutLegend, MIN_LOGARITHMIC_VALUE} from './chart_library.js';
import {formatRounded} from './format.js';
import {filterByRange, selectVisibleItems} from './run_data.js';

const CONCURRENT_SERIES = 'concurrent phase';
const USED_SERIES = 'heap in use';
const COMMITTED_SERIES = 'heap committed';
// In legend order. A later series is drawn over an earlier one.
const SERIES_COLORS = new Map([
  ['slow request', '#9b7fd1'], ['young pause', '#0072b2'], ['mixed pause', '#009e73'], ['remark pause', '#56b4e9'],
  ['cleanup pause', '#8c6d1f'], ['other pause', '#2b3a55'], ['full pause', '#d11f2f'], ['allocation stall', '#d55e00'],
  ['relocation stall', '#cc79a7'], ['pacing in a cycle', '#e69f00'], ['safepoint stall', '#a9b1bc'],
  [CONCURRENT_SERIES, '#8fcfba'], [USED_SERIES, '#4a6f96'], [COMMITTED_SERIES, '#98a1ae'],
]);
const MAX_LANE_COUNT = 4;
const LANE_HEIGHT = 17;
const MARK_SIZE = 6;

/** @param {TimelineEvent} event */
function getSeriesName(event) {
  return event.category === 'concurrent' ? CONCURRENT_SERIES : event.name;
}

/** @param {TimelineEvent} event */
export function getEventColor(event) {
  return SERIES_COLORS.get(getSeriesName(event)) ?? '';
}

/** @param {Run} run */
export function getTimeAxisTitle(run) {
  return run.hasTimes ? 'Time (s)' : 'Pause number';
}

/**
 * Assigns nested and overlapping phases to different lanes.
 * @param {TimelineEvent[]} phases
 */
function assignLanes(phases) {
  const timestampResolution = 0.001;
  /** @type {number[]} */
  const laneEnds = [];
  /** @param {TimelineEvent} phase An enclosing phase sorts first, although its rounded start may be later. */
  const getSortKey = (phase) => phase.begin - Math.min(phase.end - phase.begin, 1) / 50;
  const lanes = new Map(phases.toSorted((a, b) => getSortKey(a) - getSortKey(b)).map((phase) => {
    const freeLane = laneEnds.findIndex((end) => end <= Math.min(phase.begin + timestampResolution, phase.end));
    const lane = freeLane >= 0 ? freeLane : Math.min(laneEnds.length, MAX_LANE_COUNT - 1);
    laneEnds[lane] = phase.end;
    return [phase, lane];
  }));
  return {lanes, laneCount: laneEnds.length};
}

/**
 * The horizontal extent of a data item [begin, end, y], clipped to the panel and at least `minWidth` wide.
 * @param {import('echarts').CustomSeriesRenderItemParams} parameters
 * @param {import('echarts').CustomSeriesRenderItemAPI} api
 * @param {number} minWidth
 */
function getItemExtent(parameters, api, minWidth) {
  const panel = /** @type {Record<'x' | 'y' | 'width' | 'height', number>} */ (
    /** @type {unknown} */ (parameters.coordSys));
  const [[begin, y], [end]] = [0, 1].map((dimension) => api.coord([api.value(dimension), api.value(2)]));
  const [left, right] = [Math.max(begin, panel.x), Math.min(end, panel.x + panel.width)];
  const width = Math.max(right - left, minWidth);
  return {x: (left + right - width) / 2, y, width, panel};
}

export class TimelineLayout {
  /** @param {Run} run */
  constructor(run) {
    this.run = run;
    this.eventsBySeries = Map.groupBy(run.events, getSeriesName);
    const {lanes, laneCount} = assignLanes(this.eventsBySeries.get(CONCURRENT_SERIES) ?? []);
    this.lanes = lanes;
    const durations = run.events.filter((event) => !lanes.has(event)).map((event) => event.durationMs);
    const maxDuration = durations.reduce((a, b) => Math.max(a, b), MIN_LOGARITHMIC_VALUE);
    const minDuration = Math.max(durations.reduce((a, b) => Math.min(a, b), maxDuration), MIN_LOGARITHMIC_VALUE);
    const axisLabel = {...AXIS_LABEL_STYLE, formatter: formatRounded};
    /** @type {{id: string, height: number, yAxis: import('echarts').YAXisComponentOption}[]} */
    this.panels = [{id: 'durations', height: 210, yAxis: {
      type: 'log', name: 'Duration (ms)', axisLabel,
      min: 10 ** Math.floor(Math.log10(minDuration)), max: 10 ** Math.ceil(Math.log10(1.1 * maxDuration)),
    }}];
    if (laneCount > 0) {
      this.panels.push({id: 'phases', height: laneCount * LANE_HEIGHT, yAxis: {
        type: 'value', min: 0, max: laneCount, inverse: true, axisLabel: {show: false}, splitLine: {show: false},
        axisTick: {show: false}, name: 'Phases', nameRotate: 0, nameGap: 8,
      }});
    }
    if (run.heapSamples.length > 0) {
      this.panels.push({id: 'heap', height: 100, yAxis: {
        type: 'value', name: 'Heap (MB)', min: 0, splitNumber: 2, axisLabel,
      }});
    }
  }

  /**
   * All options but the series.
   * @param {number} width
   * @param {TimeRange} axisRange
   * @returns {{options: EChartsOption, height: number}}
   */
  layOutPanels(width, axisRange) {
    const {run, panels} = this;
    const names = [...SERIES_COLORS.keys()].filter((name) => this.eventsBySeries.has(name));
    if (run.heapSamples.length > 0) names.push(USED_SERIES);
    if (run.heapSamples.some((sample) => sample.committedMb !== null)) names.push(COMMITTED_SERIES);
    const {legend, height: legendHeight} = layOutLegend(names, width, 8);
    let bottom = legendHeight + 2;
    const grid = panels.map(({height}) => {
      bottom += 16 + height;
      return {left: 60, right: 16, top: bottom - height, height, outerBoundsMode: /** @type {const} */ ('none')};
    });
    /** @type {EChartsOption} */
    const options = {
      ...BASE_OPTIONS,
      legend,
      grid,
      xAxis: panels.map((_, gridIndex) => {
        const isLast = gridIndex === panels.length - 1;
        return {
          ...AXIS_STYLE, type: 'value', gridIndex, min: axisRange.begin, max: axisRange.end,
          name: isLast ? getTimeAxisTitle(run) : '', nameGap: 24, splitNumber: Math.round(width / 130),
          minInterval: run.hasTimes ? 0 : 1, axisTick: {show: isLast},
          axisLabel: {
            ...AXIS_LABEL_STYLE, show: isLast, showMinLabel: false, showMaxLabel: false,
            formatter: (/** @type {number} */ time) => String(Number(time.toFixed(6))),
          },
        };
      }),
      yAxis: panels.map(({id, yAxis}, gridIndex) => ({...AXIS_STYLE, nameGap: 42, id, gridIndex, ...yAxis})),
    };
    return {options, height: bottom + 42};
  }

  /**
   * The series with their data in `range`. An event's data item is [begin, end, y, event index].
   * @param {TimeRange} range
   * @param {TimelineEvent | null} selectedEvent
   * @returns {SeriesOption[]}
   */
  buildSeries(range, selectedEvent) {
    const eventSeries = [...SERIES_COLORS.keys()].flatMap((name) => {
      const events = this.eventsBySeries.get(name);
      if (!events) return [];
      const visibleEvents = selectVisibleItems(events, range, (event) => event.durationMs);
      return name === CONCURRENT_SERIES ? this.#buildPhaseSeries(visibleEvents) :
        this.#buildDurationSeries(name, visibleEvents);
    });
    const selection = filterByRange(selectedEvent ? [selectedEvent] : [], range);
    return [...this.#buildSelectionSeries(selection), ...eventSeries, ...this.#buildHeapSeries(range)];
  }

  /**
   * @param {string} name
   * @param {string} panelId
   */
  #getSeriesDefaults(name, panelId) {
    const panelIndex = this.panels.findIndex(({id}) => id === panelId);
    const color = SERIES_COLORS.get(name);
    return {id: name, name, color, xAxisIndex: panelIndex, yAxisIndex: panelIndex, legendHoverLink: false};
  }

  /**
   * A mark's height shows the event's duration, and its width the time that the event covers.
   * @param {string} name
   * @param {TimelineEvent[]} events
   * @returns {CustomSeriesOption}
   */
  #buildDurationSeries(name, events) {
    const defaults = this.#getSeriesDefaults(name, 'durations');
    const fill = defaults.color;
    const isRequest = name === 'slow request';
    return {
      ...defaults, type: 'custom', encode: {x: [0, 1], y: 2}, progressive: 0,
      data: events.map(({begin, end, durationMs, index}) =>
        [begin, end, Math.max(durationMs, MIN_LOGARITHMIC_VALUE), index]),
      renderItem: (parameters, api) => {
        const height = isRequest ? MARK_SIZE - 2 : MARK_SIZE;
        const {x, y, width, panel} = getItemExtent(parameters, api, MARK_SIZE);
        const shadedHeight = isRequest || width <= MARK_SIZE ? 0 : panel.y + panel.height - y;
        return {type: 'group', children: [
          {type: 'rect', shape: {x, y, width, height: shadedHeight}, style: {fill, opacity: 0.14}},
          {type: 'rect', shape: {x, y: y - height / 2, width, height, r: height / 2}, style: {fill, opacity: 0.85}},
        ]};
      },
    };
  }

  /**
   * @param {TimelineEvent[]} phases
   * @returns {CustomSeriesOption}
   */
  #buildPhaseSeries(phases) {
    const defaults = this.#getSeriesDefaults(CONCURRENT_SERIES, 'phases');
    return {
      ...defaults, type: 'custom', encode: {x: [0, 1], y: 2}, progressive: 0,
      data: phases.map((phase) => [phase.begin, phase.end, this.lanes.get(phase) ?? 0, phase.index]),
      renderItem: (parameters, api) => {
        const {x, y, width} = getItemExtent(parameters, api, 1.5);
        const text = width > 60 ? this.run.events[Number(api.value(3))].name : '';
        return {
          type: 'rect', shape: {x, y, width, height: LANE_HEIGHT - 2, r: 2}, style: {fill: defaults.color},
          textContent: {type: 'text', style: {text, fontSize: 11, fill: '#1c2430', width, overflow: 'truncate'}},
          textConfig: {position: 'inside'},
        };
      },
    };
  }

  /**
   * @param {TimelineEvent[]} selection
   * @returns {CustomSeriesOption[]}
   */
  #buildSelectionSeries(selection) {
    return this.panels.map(({id}) => ({
      ...this.#getSeriesDefaults(`selection in ${id}`, id), type: 'custom', silent: true, z: 1, encode: {x: [0, 1]},
      data: selection.map(({begin, end}) => [begin, end, 1]),
      renderItem: (parameters, api) => {
        const {x, width, panel} = getItemExtent(parameters, api, 2 * MARK_SIZE);
        return {type: 'rect', shape: {x, y: panel.y, width, height: panel.height}, style: {fill: '#ffd54a55'}};
      },
    }));
  }

  /**
   * @param {TimeRange} range
   * @returns {SeriesOption[]}
   */
  #buildHeapSeries(range) {
    const allSamples = this.run.heapSamples;
    if (allSamples.length === 0) return [];
    // The adjacent samples outside the range continue the lines to the panel's edges.
    const samples = [...new Set([
      allSamples.findLast((sample) => sample.end < range.begin),
      ...selectVisibleItems(allSamples, range, (sample) => -sample.afterMb),
      ...selectVisibleItems(allSamples, range, (sample) => sample.beforeMb ?? sample.afterMb),
      allSamples.find((sample) => sample.begin > range.end),
    ])].filter((sample) => sample !== undefined).sort((a, b) => a.begin - b.begin);
    const line = {type: /** @type {const} */ ('line'), symbol: 'none', silent: true, itemStyle: {opacity: 0}};
    return [{
      ...this.#getSeriesDefaults(USED_SERIES, 'heap'), ...line, lineStyle: {width: 1}, areaStyle: {opacity: 0.12},
      data: samples.flatMap(({begin, beforeMb, afterMb}) => [[begin, beforeMb ?? afterMb], [begin, afterMb]]),
    }, {
      ...this.#getSeriesDefaults(COMMITTED_SERIES, 'heap'), ...line, lineStyle: {width: 1.2, type: 'dashed'},
      step: 'end', data: samples.flatMap(({begin, committedMb}) => committedMb === null ? [] : [[begin, committedMb]]),
    }];
  }
}
