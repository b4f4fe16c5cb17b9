// The JSON that page_data.cpp writes. A value that the log does not contain is null.

export interface Scale {
  title: string;
  kind: 'fromZero' | 'linear' | 'logarithmic' | 'categories';
  ticks: {position: number, label: string}[];
}

export type Point = [x: number, y: number, low: number | null, high: number | null, tooltip: string];

export interface Series {
  name: string;
  style: 'line' | 'markedLine' | 'scatter' | 'bars' | 'referenceLine' | 'heatMap';
  color: number;
  points: Point[];
}

export interface Chart {
  type: 'chart';
  title: string;
  fileStem: string;
  x: Scale;
  y: Scale;
  series: Series[];
  csv: string;
}

export interface Frame {
  timeMs: number;
  caption: string;
  kinds: string;
  fill: string;
  collectionSet: number[];
}

export interface RegionMap {
  type: 'regionMap';
  regionCount: number;
  frames: Frame[];
}

export interface EncodedRun {
  name: string;
  hasTimes: boolean;
  beginMs: number;
  endMs: number;
  omittedEventCount: number;
  strings: string[];
  // decodeEvent in run_data.js names the columns.
  events: number[][];
  longestEvents: number[];
  // Thousandths of: the end time in ms, and the MB in use before, in use after, and committed.
  heapSamples: (number | null)[][];
  regionMap: RegionMap;
}

export interface Timeline {
  type: 'timeline';
  fileStem: string;
  runs: EncodedRun[];
  longestEvents: [runIndex: number, eventIndex: number][];
}

export type Block = Chart | RegionMap | Timeline | null;
