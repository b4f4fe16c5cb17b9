// Decodes one run of a timeline, and selects the part of it that a time range shows.
/** @import {EncodedRun} from './types.js' */

/** @typedef {ReturnType<typeof decodeEvent>} TimelineEvent */
/** @typedef {ReturnType<typeof decodeRun>} Run */
/** @typedef {{begin: number, end: number}} TimeRange in seconds, or in pause numbers if the run has no times */

const MAX_UNSAMPLED_COUNT = 800;
const BUCKET_COUNT = 400;

/** @param {number | null} thousandths */
function decodeValue(thousandths) {
  return thousandths === null ? null : thousandths / 1000;
}

/**
 * @param {EncodedRun} run
 * @param {number} index
 */
export function decodeEvent(run, index) {
  const [category, name, cause, frameIndex, startUs, durationUs, ...values] = run.events[index];
  const [heapBeforeMb, heapAfterMb, safepointMs, cpuMs, predictedMs, gcOverlapMs] = values.map(decodeValue);
  const phases = [];
  for (let column = 6; column < values.length; column += 2) {
    phases.push({name: run.strings[values[column]], durationMs: values[column + 1] / 1000});
  }
  const hasExtent = run.hasTimes && run.strings[category] !== 'pacing';
  const begin = startUs / (run.hasTimes ? 1e6 : 1e3);
  return {
    index, category: run.strings[category], name: run.strings[name], cause: run.strings[cause], frameIndex,
    begin, end: hasExtent ? begin + durationUs / 1e6 : begin, durationMs: durationUs / 1000,
    heapBeforeMb, heapAfterMb, safepointMs, cpuMs, predictedMs, gcOverlapMs, phases,
  };
}

/** @param {EncodedRun} encoded */
export function decodeRun(encoded) {
  const msPerUnit = encoded.hasTimes ? 1000 : 1;
  const events = encoded.events.map((_, index) => decodeEvent(encoded, index));
  const heapSamples = encoded.heapSamples.map((row) => {
    const [timeMs, beforeMb, afterMb, committedMb] = row.map(decodeValue);
    const time = (timeMs ?? 0) / msPerUnit;
    return {begin: time, end: time, beforeMb, afterMb: afterMb ?? 0, committedMb};
  }).sort((a, b) => a.begin - b.begin);
  const range = {begin: Math.max(encoded.beginMs, 0) / msPerUnit, end: encoded.endMs / msPerUnit};
  for (const event of events.filter(({category}) => category !== 'concurrent')) {
    range.begin = Math.min(range.begin, event.begin);
    range.end = Math.max(range.end, event.end);
  }
  return {name: encoded.name, hasTimes: encoded.hasTimes, regionMap: encoded.regionMap, events, heapSamples, range};
}

/**
 * @template {TimeRange} Item
 * @param {Item[]} items
 * @param {TimeRange} range
 */
export function filterByRange(items, range) {
  return items.filter((item) => item.end >= range.begin && item.begin <= range.end);
}

/**
 * The items in `range`. If they are too many to draw, only those with the largest key of each time bucket.
 * @template {TimeRange} Item
 * @param {Item[]} items
 * @param {TimeRange} range
 * @param {(item: Item) => number} getKey
 */
export function selectVisibleItems(items, range, getKey) {
  const visibleItems = filterByRange(items, range);
  if (visibleItems.length <= MAX_UNSAMPLED_COUNT) return visibleItems;
  /** @type {Map<number, Item>} */
  const maxima = new Map();
  for (const item of visibleItems) {
    const bucket = Math.floor((item.begin - range.begin) / (range.end - range.begin) * BUCKET_COUNT);
    const maximum = maxima.get(bucket);
    if (!maximum || getKey(item) > getKey(maximum)) maxima.set(bucket, item);
  }
  return [...maxima.values()];
}
