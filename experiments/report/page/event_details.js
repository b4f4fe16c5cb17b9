// The panel that explains the selected event.
/** @import {Run, TimelineEvent} from './run_data.js' */
import {createElement} from './dom.js';
import {formatDuration, formatRounded} from './format.js';
import {createRegionCanvas, createRegionLegend} from './region_map.js';
import {filterByRange} from './run_data.js';

const MAX_OVERLAPPING_EVENT_COUNT = 4;

/** @param {string} text */
function createNote(text) {
  return createElement('p', {className: 'note'}, text);
}

/**
 * @param {{hasTimes: boolean}} run
 * @param {TimelineEvent} event
 */
export function formatStart(run, event) {
  return run.hasTimes ? `${event.begin.toFixed(3)} s` : `pause ${event.begin}`;
}

/**
 * @param {Run} run
 * @param {TimelineEvent} event
 */
function createPropertyList(run, event) {
  const {durationMs, predictedMs, heapBeforeMb, heapAfterMb, safepointMs, cpuMs, gcOverlapMs} = event;
  const properties = [['Run', run.name], ['Start', formatStart(run, event)]];
  if (event.cause) properties.push(['Cause', event.cause]);
  if (predictedMs !== null) {
    const ratio = predictedMs > 0 ? ` (${formatRounded(durationMs / predictedMs)}× the prediction)` : '';
    properties.push(['Predicted', formatDuration(predictedMs)], ['Actual', formatDuration(durationMs) + ratio]);
  } else if (event.category === 'pause') {
    properties.push(['Predicted', 'not logged']);
  }
  if (heapBeforeMb !== null && heapAfterMb !== null) {
    properties.push(['Heap in use', `${formatRounded(heapBeforeMb)} MB to ${formatRounded(heapAfterMb)} MB`]);
  }
  if (safepointMs !== null) properties.push(['Time to safepoint', formatDuration(safepointMs)]);
  if (cpuMs !== null) properties.push(['CPU time', `${formatRounded(cpuMs)} ms`]);
  if (gcOverlapMs !== null) {
    properties.push(['In GC pauses and stalls', formatDuration(gcOverlapMs)],
      ['Outside them', formatDuration(Math.max(durationMs - gcOverlapMs, 0))]);
  }
  return createElement('dl', {}, ...properties.flatMap(
    ([name, value]) => [createElement('dt', {}, name), createElement('dd', {}, value)]));
}

/** @param {TimelineEvent} event */
function createPhaseTable({phases, durationMs}) {
  if (phases.length === 0) {
    return createNote('The log has no phases for this pause. Most collectors write them with -Xlog:gc,gc+phases.');
  }
  const remainderMs = phases.reduce((remainder, phase) => remainder - phase.durationMs, durationMs);
  const rows = remainderMs > durationMs / 50 ? [...phases, {name: 'Not attributed', durationMs: remainderMs}] : phases;
  return createElement('table', {className: 'phases'}, ...rows.map((phase) => {
    const bar = createElement('i');
    bar.style.width = `${Math.min(100, 100 * phase.durationMs / durationMs)}%`;
    return createElement('tr', {}, createElement('td', {className: 'text'}, phase.name),
      createElement('td', {}, `${formatRounded(phase.durationMs)} ms`), createElement('td', {className: 'bar'}, bar));
  }));
}

/**
 * @param {Run} run
 * @param {TimelineEvent} event
 * @param {(event: TimelineEvent) => void} selectEvent
 */
function createOverlapList(run, event, selectEvent) {
  const overlapping = filterByRange(run.events, event).filter((other) => other.category !== event.category);
  const longestByName = Map.groupBy(overlapping.toSorted((a, b) => b.durationMs - a.durationMs), ({name}) => name);
  const groups = [...longestByName.values()].sort(
    ([a], [b]) => Number(a.category === 'concurrent') - Number(b.category === 'concurrent'));
  if (groups.length === 0) return [];
  const buttons = groups.slice(0, MAX_OVERLAPPING_EVENT_COUNT).map(([longest, ...others]) => createElement(
    'button', {type: 'button', onclick: () => selectEvent(longest)},
    `${longest.name}, ${formatRounded(longest.durationMs)} ms${others.length ? ` (and ${others.length} more)` : ''}`));
  return [createElement('h5', {}, 'At the same time'), createElement('div', {className: 'overlaps'}, ...buttons)];
}

/**
 * The maps before and after the pause or, if it has none, the latest map before the event.
 * @param {Run} run
 * @param {TimelineEvent} event
 */
function createRegionMaps({regionMap: {regionCount, frames}}, event) {
  const hasOwnMaps = event.frameIndex >= 0;
  const latestFrame = frames.findLast((frame) => frame.timeMs <= 1000 * event.begin);
  const shownFrames = hasOwnMaps ? frames.slice(event.frameIndex, event.frameIndex + 2) : latestFrame && [latestFrame];
  if (!shownFrames) {
    return [createNote(frames.length > 0 ? 'There is no region map from before this event.' :
      'There is no region map: it needs the event log of a Tessera run.')];
  }
  const ageMs = 1000 * event.begin - shownFrames[0].timeMs;
  return [
    ...hasOwnMaps ? [] : [createNote(`The latest map is from ${formatRounded(ageMs)} ms before this event.`)],
    createElement('div', {className: 'columns'}, ...shownFrames.map((frame) =>
      createElement('div', {}, createRegionCanvas(regionCount, frame, 1100), createNote(frame.caption)))),
    createRegionLegend(),
  ];
}

/**
 * @param {Run} run
 * @param {TimelineEvent} event
 * @param {(event: TimelineEvent) => void} selectEvent
 */
export function createEventDetails(run, event, selectEvent) {
  const phases = event.category === 'pause' ? [createElement('h5', {}, 'Phases'), createPhaseTable(event)] : [];
  return [
    createElement('h4', {}, `${event.name}, ${formatDuration(event.durationMs)}`),
    createPropertyList(run, event),
    ...phases,
    ...createOverlapList(run, event, selectEvent),
    createElement('h5', {}, 'Region map'),
    ...createRegionMaps(run, event),
  ];
}
