/** One figure beside its baseline. Each function takes one or more samples. */
export interface Comparison {
  what: string;
  unit: string;
  measure: () => number | number[];
  baseline: () => number | number[];
  /** The most that the figure may be, as a multiple of the baseline or as an amount over it. */
  target?: { times: number } | { plus: number };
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
export function compare({ what, unit, measure, baseline, target, rounds = 7 }: Comparison): string {
  const turns = Array.from({ length: rounds }, () => ({ base: baseline(), own: measure() }));
  const [own, base] = [median(turns.flatMap((turn) => turn.own)), median(turns.flatMap((turn) => turn.base))];
  const amount = (value: number): string =>
    `${value.toFixed(value < 100 && !Number.isInteger(value) ? 1 : 0)} ${unit}`.trim();
  const isSum = target && "plus" in target;
  const result = isSum ? `${own < base ? "" : "+"}${amount(own - base)}` : `${(own / base).toFixed(2)}×`;
  const most = !target ? undefined : isSum ? base + target.plus : base * target.times;
  const goal = !target ? "" : isSum ? `+${amount(target.plus)}` : `${target.times}×`;
  const verdict = most === undefined ? "none" : `${goal}, ${own <= most ? "met" : "missed"}`;
  return `| ${what} | ${amount(own)} | ${amount(base)} | ${result} | ${verdict} |`;
}
