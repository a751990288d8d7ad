import type { Bounds } from "../../../lib/geo";
import type { Pair } from "../../../lib/projections";
import { CATEGORY_COLOURS } from "../../../render/specs";

/** What analysis/explorer.py writes. */
export interface Found {
  noun: string;
  legend: string;
  bounds: Bounds;
  zooms: Record<string, Bounds>;
  marks: Mark[];
  routes: Route[];
}

export type View = "tsne" | "pca";
export type Flat = Partial<Record<`${View}_${"x" | "y"}`, number | null>>;

export interface Mark extends Flat {
  name: string;
  lon: number;
  lat: number;
  size?: number;
  colour?: string | null;
  note?: string;
  routes?: number[] | null;
  set?: string;
}

export interface Route extends Flat {
  name: string;
  group: string | null;
  lines: number[][][];
  like?: number[];
  set?: string;
  faint?: boolean;
  area?: boolean;
}

/** Marks light up the routes through them. */
export interface Choice {
  marks: Mark[];
  routes: Route[];
}

export const NOTHING: Choice = { marks: [], routes: [] };
export const GREY = "#8a99a8";
export const PLAIN = "#9775fa";
const REACH_PX = 12;

export function through(found: Found, marks: Mark[]): Choice {
  return { marks, routes: [...new Set(marks.flatMap(({ routes }) => routes ?? []))].map((n) => found.routes[n]) };
}

export const classesOf = (values: (string | null | undefined)[]) =>
  [...new Set(values.filter((value) => value != null))].sort((a, b) => a.localeCompare(b, "en", { numeric: true }));

/** The routes' groups and the marks' classes share one set of colours. */
export function coloursOf({ marks, routes }: Found): Map<string, string> {
  const names = new Set([
    ...classesOf(routes.map(({ group }) => group)),
    ...classesOf(marks.map(({ colour }) => colour)),
  ]);
  const faint = new Set(routes.flatMap(({ faint, group }) => (faint ? [group] : [])));
  return new Map(
    [...names].map((name, n) => [name, faint.has(name) ? PLAIN : CATEGORY_COLOURS[n % CATEGORY_COLOURS.length]]),
  );
}

/** 62% female, 38% male: of those that have a group. */
export function ratio(routes: Route[], groups: string[]): string {
  const counts = groups.map((name) => routes.filter(({ group }) => group === name).length);
  const total = counts.reduce((a, b) => a + b, 0);
  return total ? groups.map((name, n) => `${Math.round((100 * counts[n]) / total)}% ${name}`).join(", ") : "";
}

export function nearest<Item>(items: Item[], pixel: (item: Item) => Pair, [x, y]: Pair): Item[] {
  const apart = items.map(pixel).map(([px, py]) => Math.hypot(px - x, py - y));
  const least = apart.reduce((a, b) => Math.min(a, b), REACH_PX);
  return items.filter((_, n) => apart[n] === least).slice(-1);
}

/** What a lasso holds or, for a click, the item under it. */
export function caught<Item>(items: Item[], pixel: (item: Item) => Pair, outline: Pair[]): Item[] {
  const [[x, y]] = outline;
  if (outline.every(([px, py]) => Math.hypot(px - x, py - y) < 4)) return nearest(items, pixel, [x, y]);
  const [path, context] = [new Path2D(`M${outline.join(" ")}Z`), new OffscreenCanvas(1, 1).getContext("2d")!];
  return items.filter((item) => context.isPointInPath(path, ...pixel(item)));
}
