import type { Animal } from "../../api/types";
import { DAY, HOUR, MINUTE } from "../../lib/format";
import type { View } from "./view";

export const DURATIONS = [
  1000,
  10_000,
  MINUTE,
  5 * MINUTE,
  15 * MINUTE,
  HOUR,
  3 * HOUR,
  6 * HOUR,
  12 * HOUR,
  DAY,
  3 * DAY,
  7 * DAY,
  30 * DAY,
];

const nearest = (ms: number) =>
  DURATIONS.reduce((a, b) => (Math.abs(Math.log(b / ms)) < Math.abs(Math.log(a / ms)) ? b : a));
const quantile = (share: number, values: number[]) => values.sort((a, b) => a - b)[Math.floor(share * values.length)];

export interface Timing {
  start: number;
  end: number;
  rate: number;
  tail: number;
  step: number;
  /** The first moment at which the most animals are tracked. */
  busiest: number;
  /** When any animal is tracked, as merged periods. */
  busy: [number, number][];
}

/** The clock's range, and a rate, tail and step that suit the tracks. Without tracks it spans `fallback`. */
export function timingOf(
  animals: Animal[],
  fallback: [number, number][],
  view: Pick<View, "aligned" | "rate" | "tail" | "interval">,
): Timing {
  const periods = animals.map(({ start, end }): [number, number] =>
    view.aligned ? [0, Date.parse(end) - Date.parse(start)] : [Date.parse(start), Date.parse(end)],
  );
  const busy: [number, number][] = [];
  for (const [start, end] of [...(periods.length ? periods : fallback)].sort((a, b) => a[0] - b[0])) {
    const last = busy.at(-1);
    if (last && start <= last[1]) last[1] = Math.max(last[1], end);
    else busy.push([start, end]);
  }
  const typical = Math.max(
    quantile(
      0.9,
      (periods.length ? periods : busy).map(([start, end]) => end - start),
    ) || HOUR,
    1000,
  );
  const spacing =
    quantile(0.5, periods.map(([start, end], n) => (end - start) / (animals[n].fixes - 1)).filter(Boolean)) ||
    typical / 48;
  return {
    start: busy[0]?.[0] ?? 0,
    end: busy.at(-1)?.[1] ?? 0,
    rate: view.rate ?? nearest(typical / 90),
    tail: view.tail ?? nearest(Math.max(typical / 20, 6 * spacing)),
    step: view.interval || nearest(spacing),
    busiest: busiest(periods) ?? busy[0]?.[0] ?? 0,
    busy,
  };
}

/** The tracked time around a moment, up to breaks that are longer than the periods beside them, as between seasons. */
export function seasonAround(busy: Timing["busy"], time: number): [number, number] {
  const seasons: Timing["busy"] = [];
  for (const [start, end] of busy) {
    const last = seasons.at(-1);
    if (last && start - last[1] <= Math.max(last[1] - last[0], end - start)) last[1] = end;
    else seasons.push([start, end]);
  }
  const lasting = seasons.filter(([start, end]) => end > start);
  return lasting.find(([, end]) => time <= end) ?? lasting.at(-1) ?? [busy[0]?.[0] ?? 0, busy.at(-1)?.[1] ?? 0];
}

function busiest(periods: Timing["busy"]): number | undefined {
  const changes = periods
    .flatMap(([start, end]) => [
      [start, 1],
      [end, -1],
    ])
    .sort((a, b) => a[0] - b[0] || b[1] - a[1]);
  let [tracked, most, when] = [0, 0, undefined as number | undefined];
  for (const [time, change] of changes) if ((tracked += change) > most) [most, when] = [tracked, time];
  return when;
}
