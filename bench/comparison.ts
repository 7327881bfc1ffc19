/** One figure beside its baseline. Each function takes one or more samples. */
export interface Comparison {
  what: string;
  unit: string;
  measure: () => number | number[];
  baseline: () => number | number[];
  rounds?: number;
}

function median(samples: number[]): number {
  const sorted = samples.toSorted((a, b) => a - b);
  return ((sorted[(sorted.length - 1) >> 1] ?? Number.NaN) + (sorted[sorted.length >> 1] ?? Number.NaN)) / 2;
}

export function milliseconds(act: () => void): number {
  const start = performance.now();
  act();
  return performance.now() - start;
}

/** Takes turns between the two, so that a busy machine slows both alike, and gives a row of a Markdown table. */
export function compare({ what, unit, measure, baseline, rounds = 7 }: Comparison): string {
  const turns = Array.from({ length: rounds }, () => ({ base: baseline(), own: measure() }));
  const [own, base] = [median(turns.flatMap((turn) => turn.own)), median(turns.flatMap((turn) => turn.base))];
  const amount = (value: number): string =>
    `${value.toFixed(value < 100 && !Number.isInteger(value) ? 1 : 0)} ${unit}`.trim();
  const ratio = own < base / 2 ? `${(base / own).toFixed(1)}× faster` : `${(own / base).toFixed(2)}×`;
  return `| ${what} | ${amount(own)} | ${amount(base)} | ${ratio} |`;
}
