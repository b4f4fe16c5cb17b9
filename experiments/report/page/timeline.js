// The interactive timeline: the run selector, the zoomable chart, the list of longest events and the details panel.
/** @import {TimelineEvent, TimeRange} from './run_data.js' */
/** @import {Timeline} from './types.js' */
import {createChart, renderSvg} from './chart_library.js';
import {createButton, createDownloadButtons, createElement, createTooltip, observeWidth} from './dom.js';
import {createEventDetails, formatStart} from './event_details.js';
import {formatCsvLine, formatDuration, formatRounded} from './format.js';
import {decodeEvent, decodeRun, filterByRange} from './run_data.js';
import {getEventColor, getTimeAxisTitle, TimelineLayout} from './timeline_options.js';

const EXPORT_WIDTH = 1100;
const SLIDER_HEIGHT = 30;
const ZOOM_FACTOR = 3;

class TimelineView {
  /** @type {TimelineEvent | null} */
  #selectedEvent = null;
  #timeline;
  #layout;
  #range;
  #chart;
  #runSelector;
  #scopeSelector = createElement('select', {ariaLabel: 'Runs to list'}, new Option('all runs'), new Option('this run'));
  #plot = createElement('div', {className: 'plot'});
  #status = createElement('output', {className: 'note'});
  #eventRows = createElement('tbody');
  #details = createElement('div', {className: 'event-details', ariaLive: 'polite'});

  /**
   * @param {HTMLElement} root
   * @param {Timeline} timeline
   */
  constructor(root, timeline) {
    const [runIndex, eventIndex] = timeline.longestEvents[0] ?? [0, -1];
    this.#timeline = timeline;
    this.#layout = new TimelineLayout(decodeRun(timeline.runs[runIndex]));
    this.#range = this.#run.range;
    this.#runSelector = createElement('select', {ariaLabel: 'Run'}, ...timeline.runs.map(({name}) => new Option(name)));
    this.#runSelector.selectedIndex = runIndex;
    this.#runSelector.onchange = () => this.#showRun(this.#runSelector.selectedIndex);
    this.#scopeSelector.onchange = () => this.#fillEventList();
    this.#runSelector.hidden = this.#scopeSelector.hidden = timeline.runs.length === 1;
    root.append(...this.#createElements());

    this.#chart = createChart(this.#plot, null, {renderer: 'svg', height: 1});
    this.#chart.on('datazoom', () => this.#readZoomRange());
    this.#chart.on('click', ({value}) => {
      if (Array.isArray(value)) this.#selectEvent(this.#run.events[Number(value[3])]);
    });
    this.#showDetails(this.#run.events[eventIndex] ?? null);
    this.#drawChart();
    observeWidth(this.#plot, () => this.#drawChart());
  }

  get #run() {
    return this.#layout.run;
  }

  #createElements() {
    const toolbar = createElement('div', {className: 'toolbar'}, this.#runSelector,
      createButton('Zoom in', () => this.#zoomBy(1 / ZOOM_FACTOR)),
      createButton('Zoom out', () => this.#zoomBy(ZOOM_FACTOR)),
      createButton('Whole run', () => this.#zoomTo(this.#run.range)),
      createDownloadButtons(this.#timeline.fileStem, {svg: () => this.#formatSvg(), csv: () => this.#formatCsv()}));
    const header = createElement('tr', {}, createElement('th', {className: 'text'}, 'Event'),
      createElement('th', {}, 'Duration (ms)'), createElement('th', {}, 'Start'));
    const eventList = createElement('div', {className: 'event-list'},
      createElement('h4', {}, 'Longest events ', this.#scopeSelector),
      createElement('table', {}, createElement('thead', {}, header), this.#eventRows));
    return [toolbar, this.#plot, this.#status, createElement('div', {className: 'events'}, eventList, this.#details)];
  }

  #fillEventList() {
    const {runs, longestEvents} = this.#timeline;
    const shownRunIndex = this.#runSelector.selectedIndex;
    const entries = this.#scopeSelector.selectedIndex === 0 ? longestEvents :
      runs[shownRunIndex].longestEvents.map((eventIndex) => [shownRunIndex, eventIndex]);
    const hadFocus = this.#eventRows.contains(document.activeElement);
    this.#eventRows.replaceChildren(...entries.map(([runIndex, eventIndex]) => {
      const run = runs[runIndex];
      const event = decodeEvent(run, eventIndex);
      const swatch = createElement('i');
      swatch.style.background = getEventColor(event);
      const description = [runs.length > 1 ? run.name : '', event.cause].filter(Boolean).join(': ');
      const isSelected = runIndex === shownRunIndex && eventIndex === this.#selectedEvent?.index;
      const onclick = () => {
        if (runIndex !== this.#runSelector.selectedIndex) this.#showRun(runIndex);
        this.#selectEvent(this.#run.events[eventIndex]);
        this.#plot.scrollIntoView({block: 'nearest'});
      };
      return createElement('tr', {onclick, className: isSelected ? 'selected' : ''},
        createElement('td', {className: 'text'}, createElement('button', {type: 'button'}, swatch, event.name),
          createElement('small', {}, description)),
        createElement('td', {}, formatRounded(event.durationMs)), createElement('td', {}, formatStart(run, event)));
    }));
    if (hadFocus) this.#eventRows.querySelector('.selected')?.querySelector('button')?.focus({preventScroll: true});
  }

  /** @param {number} runIndex */
  #showRun(runIndex) {
    const encodedRun = this.#timeline.runs[runIndex];
    this.#runSelector.selectedIndex = runIndex;
    this.#layout = new TimelineLayout(decodeRun(encodedRun));
    this.#range = this.#run.range;
    this.#showDetails(this.#run.events[encodedRun.longestEvents[0]] ?? null);
    this.#drawChart();
  }

  /** @param {TimelineEvent | null} event */
  #showDetails(event) {
    this.#selectedEvent = event;
    this.#details.replaceChildren(
      ...event ? createEventDetails(this.#run, event, (other) => this.#selectEvent(other)) : []);
    this.#fillEventList();
  }

  /** @param {TimelineEvent} event */
  #selectEvent(event) {
    const margin = this.#run.hasTimes ? Math.max(3 * event.durationMs / 1000, 0.002) : 10;
    this.#showDetails(event);
    this.#zoomTo({begin: event.begin - margin, end: event.end + margin});
  }

  /** @param {number} factor */
  #zoomBy(factor) {
    const {begin, end} = this.#range;
    const margin = (end - begin) * (factor - 1) / 2;
    this.#zoomTo({begin: begin - margin, end: end + margin});
  }

  /** @param {TimeRange} range */
  #zoomTo(range) {
    const startValue = Math.max(range.begin, this.#run.range.begin);
    this.#chart.dispatchAction({type: 'dataZoom', startValue, endValue: Math.min(range.end, this.#run.range.end)});
  }

  #readZoomRange() {
    const [{start, end}] = /** @type {{start: number, end: number}[]} */ (this.#chart.getOption().dataZoom);
    const {begin: runBegin, end: runEnd} = this.#run.range;
    /** @param {number} percent */
    const convertToTime = (percent) => runBegin + (runEnd - runBegin) * percent / 100;
    this.#range = {begin: convertToTime(start), end: convertToTime(end)};
    this.#chart.setOption({series: this.#layout.buildSeries(this.#range, this.#selectedEvent)});
    this.#updateStatus();
  }

  /** The legend's state persists across runs. */
  #getLegendSelection() {
    const legends = /** @type {{selected: Record<string, boolean>}[] | undefined} */ (this.#chart.getOption()?.legend);
    return legends?.[0].selected ?? {};
  }

  #drawChart() {
    const run = this.#run;
    const {options, height} = this.#layout.layOutPanels(this.#plot.clientWidth, run.range);
    const zoom = {
      xAxisIndex: this.#layout.panels.map((_, index) => index), filterMode: /** @type {const} */ ('none'),
      startValue: this.#range.begin, endValue: this.#range.end, minValueSpan: run.hasTimes ? 0.0001 : 2, throttle: 60,
    };
    options.legend = {...options.legend, selected: this.#getLegendSelection()};
    options.series = this.#layout.buildSeries(this.#range, this.#selectedEvent);
    options.dataZoom = [{...zoom, type: 'inside', preventDefaultMouseMove: false}, {
      ...zoom, type: 'slider', left: 60, right: 18, top: height, height: 18, showDetail: false, showDataShadow: false,
      brushSelect: false,
    }];
    options.tooltip = {
      confine: true,
      formatter: (item) => {
        const event = run.events[/** @type {number[]} */ ([item].flat()[0].value)[3]];
        return createTooltip(
          [`${event.name}, ${formatDuration(event.durationMs)}`, event.cause, `at ${formatStart(run, event)}`]);
      },
    };
    this.#chart.resize({height: height + SLIDER_HEIGHT});
    this.#chart.setOption(options, {notMerge: true});
    this.#updateStatus();
  }

  #updateStatus() {
    const {hasTimes, events} = this.#run;
    const [begin, end] = [this.#range.begin, this.#range.end].map((time) => time.toFixed(hasTimes ? 3 : 0));
    const maxPauseMs = filterByRange(events, this.#range).reduce(
      (maximum, event) => event.category === 'pause' ? Math.max(maximum, event.durationMs) : maximum, -1);
    const {omittedEventCount} = this.#timeline.runs[this.#runSelector.selectedIndex];
    this.#status.textContent = [
      hasTimes ? `Showing ${begin} s to ${end} s.` : `Showing pauses ${begin} to ${end}.`,
      maxPauseMs >= 0 ? `The longest pause in view is ${formatDuration(maxPauseMs)}.` : '',
      omittedEventCount > 0 ? `The run's ${omittedEventCount} shorter events are omitted.` : '',
      'Scroll to zoom, drag to pan, and click an event or a legend entry.',
    ].filter(Boolean).join(' ');
  }

  #formatSvg() {
    const {options, height} = this.#layout.layOutPanels(EXPORT_WIDTH, this.#range);
    options.legend = {...options.legend, selected: this.#getLegendSelection()};
    options.series = this.#layout.buildSeries(this.#range, this.#selectedEvent);
    return renderSvg(options, EXPORT_WIDTH, height);
  }

  #formatCsv() {
    const {events, heapSamples} = this.#run;
    return [
      ['event', getTimeAxisTitle(this.#run), 'Duration (ms)', 'cause', 'Heap before (MB)', 'Heap after (MB)'],
      ...filterByRange(events, this.#range).map((event) =>
        [event.name, event.begin, event.durationMs, event.cause, event.heapBeforeMb, event.heapAfterMb]),
      ...filterByRange(heapSamples, this.#range).map((sample) =>
        ['heap in use', sample.begin, null, null, sample.beforeMb, sample.afterMb]),
    ].map(formatCsvLine).join('');
  }
}

/**
 * @param {HTMLElement} root
 * @param {Timeline} timeline
 */
export function showTimeline(root, timeline) {
  new TimelineView(root, timeline);
}
