import type { Line, Overview, Viewpoint } from "../api/types";
import { lastAtMost } from "../lib/search";
import { along, apart, gridStep, type Point, type projector } from "./orbit";
import { CATEGORY_COLOURS } from "./specs";

export interface Space {
  lines: Line[];
  cameras: Viewpoint[];
  box: [low: Point, high: Point];
  time: number;
  /** The usual time between a path's points. */
  step: number;
  selected?: string;
  dark: boolean;
  /** The world's names for the ground's axes. */
  across: string;
  ahead: string;
  colourOf: (path: string) => string;
}

export type World = Pick<Overview, "paths" | "low" | "high" | "step_s" | "cameras" | "metric"> & {
  up: Overview["up"] | "x";
};

type Project = ReturnType<typeof projector>;
const TAIL_STEPS = 30;

/** The same in every view. Paths with consecutive numbers differ. */
export function pathColour(path: string): string {
  const letters = [...path.replace(/\d/g, "")].reduce((sum, letter) => sum + letter.charCodeAt(0), 0);
  const hash = letters + Number(path.replace(/\D/g, "").slice(-9));
  return CATEGORY_COLOURS[hash % CATEGORY_COLOURS.length];
}

/** Short enough to stand beside a flock. */
export const pathLabel = (path: string) => path.replace(/^path ?(?=\d)/, "");

/** A world whose y points down or whose x points up, turned so that its third axis points up, as is drawn here. */
export function upright(overview: World, lines: Line[]) {
  if (overview.up === "z") return { ...overview, lines, across: "x", ahead: "y" };
  const onX = overview.up === "x";
  const turn = ([x, y, z]: Point): [number, number, number] => (onX ? [y, z, x] : [x, z, -y]);
  return {
    ...overview,
    low: turn(overview.low),
    high: turn(overview.high),
    cameras: overview.cameras.map((one) => ({ ...one, position: turn(one.position), corners: one.corners.map(turn) })),
    lines: lines.map((line) =>
      onX ? { ...line, x: line.y, y: line.z, z: line.x } : { ...line, y: line.z, z: line.y.map((y) => -y) },
    ),
    across: onX ? "y" : "x",
    ahead: "z",
  };
}

const pointOf = ({ x, y, z }: Line, n: number): Point => [x[n], y[n], z[n]];

/** Undefined if the path is more than `slack` from that time. */
export function placeAt(line: Line, time: number, slack: number): Point | undefined {
  const { time_s: times } = line;
  if (time < times[0] - slack || time > times.at(-1)! + slack) return undefined;
  const n = lastAtMost(times, time);
  if (n < 0 || n === times.length - 1) return pointOf(line, Math.max(n, 0));
  const from = pointOf(line, n);
  return along(from, along(pointOf(line, n + 1), from, -1), (time - times[n]) / (times[n + 1] - times[n]));
}

/** The path and the moment that are drawn nearest to a place in the pane. */
export function pickLine(lines: Line[], project: Project, x: number, y: number) {
  let [best, found] = [12, undefined as { path: string; time: number } | undefined];
  for (const line of lines)
    line.time_s.forEach((time, n) => {
      const at = project(pointOf(line, n));
      const distance = at ? Math.hypot(at[0] - x, at[1] - y) : Infinity;
      if (distance < best) [best, found] = [distance, { path: line.path, time }];
    });
  return found;
}

export function drawSpace(context: CanvasRenderingContext2D, project: Project, space: Space) {
  const { lines, cameras, time, step, selected } = space;
  const [[low, high], ink] = [space.box, space.dark ? "#dee2e6" : "#343a40"];
  Object.assign(context, {
    lineJoin: "round",
    lineCap: "round",
    font: `11px ${getComputedStyle(context.canvas).fontFamily}`,
  });

  function stroke(points: Point[], colour: string, alpha: number, width = 1) {
    Object.assign(context, { strokeStyle: colour, globalAlpha: alpha, lineWidth: width });
    context.beginPath();
    let drawing = false;
    for (const at of points.map(project)) {
      if (at) context[drawing ? "lineTo" : "moveTo"](...at);
      drawing = Boolean(at);
    }
    context.stroke();
  }

  const named: number[][] = [];
  function mark(point: Point, name: string, colour: string, radius: number) {
    const at = project(point);
    if (!at) return;
    Object.assign(context, { fillStyle: colour, globalAlpha: 1 });
    context.beginPath();
    context.arc(...at, radius, 0, 2 * Math.PI);
    context.fill();
    context.fillStyle = ink;
    const { width } = context.measureText(name);
    const cramped = at[0] + 7 + width > context.canvas.clientWidth;
    context.textAlign = cramped ? "right" : "left";
    const isFree = (y: number) =>
      !named.some((other) => Math.abs(other[0] - at[0]) < width && Math.abs(other[1] - y) < 12);
    const y = [at[1] - 8, at[1] + 18].find(isFree);
    if (y === undefined) return;
    context.fillText(name, at[0] + (cramped ? 0 : 7), y);
    if (radius) named.push([at[0], y]);
  }

  const plumb = (point: Point, colour: string) => stroke([point, [point[0], point[1], low[2]]], colour, 0.35);
  const square = gridStep(low, high);
  const [xs, ys] = [0, 1].map((axis) => {
    const first = Math.floor(low[axis] / square);
    return Array.from({ length: Math.ceil(high[axis] / square) - first + 1 }, (_, n) => (first + n) * square);
  });
  const ground = (x: number, y: number) => [x, y, low[2]];
  const grid = [...xs.map((x) => ys.map((y) => ground(x, y))), ...ys.map((y) => xs.map((x) => ground(x, y)))];
  for (const line of grid) stroke(line, ink, 0.16);
  mark(ground(xs.at(-1)!, ys[0]), space.across, ink, 0);
  mark(ground(xs[0], ys.at(-1)!), space.ahead, ink, 0);

  for (const { name, position, corners } of cameras) {
    const rim = corners.map((corner) => along(position, corner, apart(low, high) / 22));
    for (const edge of [[...rim, rim[0]], ...rim.map((corner) => [position, corner])]) stroke(edge, ink, 0.6);
    plumb(position, ink);
    mark(position, name, ink, 2.5);
  }

  for (const line of lines) {
    const [colour, chosen] = [space.colourOf(line.path), line.path === selected];
    const points = line.time_s.map((_, n) => pointOf(line, n));
    stroke(points, colour, chosen ? 1 : selected ? 0.45 : 0.85, chosen ? 2.2 : 1.5);
    const head = placeAt(line, time, step / 2);
    if (!head) continue;
    const [from, to] = [time - TAIL_STEPS * step, time].map((moment) => lastAtMost(line.time_s, moment) + 1);
    stroke([...points.slice(from, to), head], colour, 1, chosen ? 4.5 : 3.5);
    plumb(head, colour);
    mark(head, pathLabel(line.path), colour, chosen ? 6 : 4.5);
  }
}
