// Draws the heap as a grid of regions.
/** @import {Frame, RegionMap} from './types.js' */
import {createElement} from './dom.js';

/** @type {Record<string, {name: string, color: string}>} */
const KINDS = {
  'E': {name: 'eden', color: '#009e73'},
  'S': {name: 'survivor', color: '#e6c700'},
  'O': {name: 'old', color: '#0072b2'},
  'C': {name: 'old, a candidate', color: '#56b4e9'},
  'H': {name: 'humongous', color: '#d55e00'},
  'h': {name: 'humongous, continued', color: '#e8a06a'},
  '.': {name: 'free', color: '#e9ecef'},
};
const TARGET_ASPECT_RATIO = 4.4;

export function createRegionLegend() {
  const entries = [...Object.values(KINDS), {name: 'chosen for this mixed collection', color: ''}];
  return createElement('div', {className: 'legend'}, ...entries.map(({name, color}) => {
    const swatch = createElement('i');
    swatch.style.background = color;
    if (!color) swatch.style.border = '2px solid #000';
    return createElement('span', {}, swatch, name);
  }));
}

/**
 * @param {number} regionCount
 * @param {Frame} frame
 * @param {number} width in canvas pixels: twice the displayed width, for high-density screens
 */
export function createRegionCanvas(regionCount, frame, width) {
  const cellSize = Math.max(2, Math.min(60, Math.floor(width / Math.sqrt(TARGET_ASPECT_RATIO * regionCount))));
  const columnCount = Math.floor(width / cellSize);
  const innerSize = cellSize > 6 ? cellSize - 2 : cellSize;
  /** @type {(index: number) => [number, number]} */
  const getCellOrigin = (index) => [index % columnCount * cellSize, Math.floor(index / columnCount) * cellSize];
  /** @param {number} index */
  const getRegionKind = (index) => KINDS[frame.kinds[index]] ?? KINDS['.'];
  /** @param {number} index */
  const getOccupancy = (index) => Number(frame.fill[index] ?? 0) / 9;

  const canvas = createElement('canvas', {width, height: Math.ceil(regionCount / columnCount) * cellSize});
  const context = /** @type {CanvasRenderingContext2D} */ (canvas.getContext('2d'));
  for (let index = 0; index < regionCount; index++) {
    const [x, y] = getCellOrigin(index);
    const kind = getRegionKind(index);
    const usedHeight = innerSize * getOccupancy(index);
    context.fillStyle = kind === KINDS['.'] ? kind.color : kind.color + '55';
    context.fillRect(x, y, innerSize, innerSize);
    context.fillStyle = kind.color;
    context.fillRect(x, y + innerSize - usedHeight, innerSize, usedHeight);
  }
  context.lineWidth = Math.min(4, cellSize / 4);
  for (const index of frame.collectionSet) context.strokeRect(...getCellOrigin(index), innerSize, innerSize);

  canvas.addEventListener('mousemove', (event) => {
    const [column, row] = [event.offsetX, event.offsetY].map(
      (offset) => Math.floor(offset * width / canvas.clientWidth / cellSize));
    const index = row * columnCount + column;
    const percent = Math.round(100 * getOccupancy(index));
    canvas.title = index < regionCount ? `Region ${index}: ${getRegionKind(index).name}, about ${percent}% full` : '';
  });
  return canvas;
}

/**
 * Shows one frame at a time, which a slider selects.
 * @param {HTMLElement} root
 * @param {RegionMap} map
 */
export function showRegionMap(root, {regionCount, frames}) {
  // The initial frame is the largest mixed collection, or else the one before the middle pause.
  const middleFrame = frames[2 * Math.floor(frames.length / 4)];
  const initialFrame = frames.reduce((a, b) => b.collectionSet.length > a.collectionSet.length ? b : a, middleFrame);
  const slider = createElement('input', {type: 'range', ariaLabel: 'Time', min: '0', max: String(frames.length - 1)});
  const grid = createElement('div');
  const caption = createElement('output');
  const drawFrame = () => {
    const frame = frames[slider.valueAsNumber];
    grid.replaceChildren(createRegionCanvas(regionCount, frame, 2280));
    caption.textContent = frame.caption;
  };
  slider.valueAsNumber = frames.indexOf(initialFrame);
  slider.addEventListener('input', drawFrame);
  root.append(createRegionLegend(), grid, slider, caption);
  drawFrame();
}
