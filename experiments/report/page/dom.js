// Builds DOM elements. Strings become text nodes, so text from a log is never parsed as markup.

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Partial<HTMLElementTagNameMap[Tag]>} properties
 * @param {(Node | string)[]} children
 */
export function createElement(tag, properties = {}, ...children) {
  const element = document.createElement(tag);
  Object.assign(element, properties);
  element.append(...children);
  return element;
}

/**
 * @param {string} label
 * @param {() => void} onclick
 */
export function createButton(label, onclick) {
  return createElement('button', {type: 'button', onclick}, label);
}

/**
 * @param {string} fileStem
 * @param {{svg: () => string, csv: () => string}} formatters
 */
export function createDownloadButtons(fileStem, formatters) {
  const buttons = Object.entries(formatters).map(([extension, formatFile]) =>
    createButton(extension.toUpperCase(), () => {
      const href = URL.createObjectURL(new Blob([formatFile()]));
      createElement('a', {href, download: `${fileStem}.${extension}`}).click();
      URL.revokeObjectURL(href);
    }));
  return createElement('span', {className: 'downloads'}, ...buttons);
}

/** @param {string[]} lines */
export function createTooltip(lines) {
  const rows = lines.filter(Boolean).map((line) => createElement('div', {}, line));
  return createElement('div', {className: 'tooltip'}, ...rows);
}

/**
 * Calls `listener` whenever the width of `element` changes.
 * @param {HTMLElement} element
 * @param {() => void} listener
 */
export function observeWidth(element, listener) {
  let width = element.clientWidth;
  new ResizeObserver(() => {
    if (element.clientWidth === width) return;
    width = element.clientWidth;
    requestAnimationFrame(listener);
  }).observe(element);
}
