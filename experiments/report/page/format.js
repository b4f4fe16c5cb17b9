// Formats numbers and CSV lines.

const ROUNDED_FORMAT = new Intl.NumberFormat('en', {maximumSignificantDigits: 3, useGrouping: false});

/**
 * Three significant digits, or all integer digits.
 * @param {number} value
 */
export function formatRounded(value) {
  return Math.abs(value) >= 1000 ? value.toFixed(0) : ROUNDED_FORMAT.format(value);
}

/** @param {number} durationMs */
export function formatDuration(durationMs) {
  return `${durationMs.toFixed(3)} ms`;
}

/**
 * Prefixes an apostrophe to text that a spreadsheet would evaluate as a formula.
 * @param {(string | number | null)[]} fields
 */
export function formatCsvLine(fields) {
  const cells = fields.map((field) => {
    if (typeof field !== 'string') return field ?? '';
    const cell = field.replace(/^[=+\-@\t\r]/, '\'$&');
    return /[,;"\n\r]/.test(cell) ? `"${cell.replaceAll('"', '""')}"` : cell;
  });
  return `${cells.join(',')}\n`;
}
