import type { Line } from "../../api/types";
import { createClock } from "../../lib/clock";
import { lastAtMost } from "../../lib/search";
import type { World } from "../../render/space";

export const MEASURES = {
  turning_per_m: "Turning to the left (1/m)",
  curvature_per_m: "Curvature (1/m)",
  speed_ms: "Speed (m/s)",
  tangential_ms2: "Tangential acceleration (m/s²)",
  acceleration_ms2: "Total acceleration (m/s²)",
};
export type Measure = keyof typeof MEASURES;

export const ROLES = ["front", "rear"] as const;
type Role = (typeof ROLES)[number];
/** As in the result's figures. */
export const COLOURS = { front: "#0072b2", rear: "#e69f00" };

export interface Pair extends Record<Role, string> {
  pair: string;
  leader: string | null;
  delay_s: number | null;
  p_value: number | null;
  start_s: number;
}

export interface Row extends Record<Measure, number | null>, Record<"time_s" | "x" | "y", number> {
  path: string;
  role: Role;
  z?: number;
}

export interface Replayed extends Pick<World, "step_s" | "up"> {
  /** Each animal's rows, in stretches with no gap. */
  stretches: Record<Role, Row[][]>;
  start: number;
  end: number;
}

export type Span = [from: number, to: number];

/** A longer record is shown a page at a time. */
const PAGE_STEPS = 300;

export const clock = createClock();

export const quantiles = (values: number[], ...shares: number[]) => {
  const sorted = Float64Array.from(values).sort();
  return shares.map((share) => sorted[Math.round(share * (sorted.length - 1))]);
};

export function prepare(rows: Row[], up: number[]): Replayed {
  const steps = rows.slice(1).map((row, n) => row.time_s - rows[n].time_s);
  const step_s = quantiles(steps, 0.5)[0] || 1;
  const stretches: Replayed["stretches"] = { front: [], rear: [] };
  rows.forEach((row, n) => {
    if (row.role !== rows[n - 1]?.role || steps[n - 1] > 1.5 * step_s) stretches[row.role].push([]);
    stretches[row.role].at(-1)!.push(row);
  });
  const [start, end] = quantiles(
    rows.map((row) => row.time_s),
    0,
    1,
  );
  return { stretches, step_s, up: up[0] ? "x" : up[1] ? "-y" : "z", start, end };
}

/** Just large enough for these lines. */
export function worldOf({ step_s, up }: Replayed, lines: Line[]): World {
  const [x, y, z] = (["x", "y", "z"] as const).map((axis) =>
    quantiles(
      lines.flatMap((line) => line[axis]),
      0,
      1,
    ),
  );
  const corner = (n: number): World["low"] => [x[n] ?? 0, y[n] ?? 0, z[n] ?? 0];
  return { paths: 2, low: corner(0), high: corner(1), step_s, cameras: [], metric: true, up };
}

/** The starts of the pages, which are equally long. */
export function pagesOf({ start, end, step_s }: Replayed): { starts: number[]; length: number } {
  const count = Math.max(1, Math.round((end - start) / (PAGE_STEPS * step_s)));
  const length = (end - start) / count || step_s;
  return { starts: Array.from({ length: count }, (_, n) => start + n * length), length };
}

export const pageAt = (starts: number[], time: number) => starts[Math.max(0, lastAtMost(starts, time))];

const during = (stretches: Row[][], [from, to]: Span) =>
  stretches.map((rows) => rows.filter(({ time_s }) => time_s >= from && time_s <= to)).filter((rows) => rows.length);

export const linesOf = ({ stretches }: Replayed, span: Span): Line[] =>
  during([...stretches.front, ...stretches.rear], span).map((rows) => ({
    path: rows[0].path,
    time_s: rows.map((row) => row.time_s),
    x: rows.map((row) => row.x),
    y: rows.map((row) => row.y),
    z: rows.map((row) => row.z ?? 0),
  }));

/** Times and values, `earlier` than they were, with a null after each stretch. */
export function seriesOf({ stretches, step_s }: Replayed, role: Role, measure: Measure, span: Span, earlier: number) {
  const parts = during(stretches[role], [span[0] + earlier - step_s, span[1] + earlier + step_s]);
  return [
    parts
      .flatMap((rows) => [...rows.map((row) => row.time_s), rows.at(-1)!.time_s + step_s / 2])
      .map((time) => time - earlier),
    parts.flatMap((rows) => [...rows.map((row) => row[measure]), null]),
  ] as [number[], (number | null)[]];
}
