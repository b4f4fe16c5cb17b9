// Renders charts as SVG files in Node.js. Usage: export_charts.cjs CHARTS.json FIRST.svg SECOND.svg ...
import {readFileSync, writeFileSync} from 'node:fs';
import {argv} from 'node:process';

import {renderChartSvg} from './chart_options.js';

const [dataPath, ...svgPaths] = argv.slice(2);
/** @type {import('./types.js').Chart[]} */
const charts = JSON.parse(readFileSync(dataPath, 'utf8'));
charts.forEach((chart, index) => writeFileSync(svgPaths[index], renderChartSvg(chart)));
