import type { Size } from "../lib/picture";
import { clamp } from "../lib/search";

/** x, y and z, with z up. */
export type Point = readonly number[];

/** An eye that looks at a target. Angles are in radians. */
export interface Orbit {
  target: Point;
  distance: number;
  yaw: number;
  pitch: number;
}

/** In units of a pane's shorter side. */
const FOCAL = 2;
const FILLED = 0.8;

export const along = (from: Point, direction: Point, length: number) => from.map((x, n) => x + length * direction[n]);
export const apart = (a: Point, b: Point) => Math.hypot(...along(a, b, -1));

export function boxAround(points: Point[]): [low: Point, high: Point] {
  const extreme = (pick: typeof Math.min) => [0, 1, 2].map((n) => pick(...points.map((point) => point[n])));
  return [extreme(Math.min), extreme(Math.max)];
}

/** From above and aside, just far enough to see the whole box. */
export function orbitAround(low: Point, high: Point, { width, height }: Size): Orbit {
  const orbit = { target: low.map((x, n) => (x + high[n]) / 2), distance: 0, yaw: -0.5, pitch: 0.55 };
  const [{ right, up, ahead }, focal] = [axes(orbit), FOCAL * Math.min(width, height)];
  const needed = Array.from({ length: 8 }, (_, corner) => {
    const offset = low.map((x, n) => ((corner >> n) & 1 ? high[n] : x) - orbit.target[n]);
    const [x, y, depth] = [right, up, ahead].map((axis) => axis.reduce((sum, part, n) => sum + part * offset[n], 0));
    return (focal / FILLED) * 2 * Math.max(Math.abs(x) / width, Math.abs(y) / height) - depth;
  });
  return { ...orbit, distance: Math.max(...needed) || 1 };
}

function axes({ yaw, pitch }: Orbit) {
  const [sy, cy, sp, cp] = [Math.sin(yaw), Math.cos(yaw), Math.sin(pitch), Math.cos(pitch)];
  return { right: [cy, sy, 0], up: [-sy * sp, cy * sp, cp], ahead: [-sy * cp, cy * cp, -sp] };
}

/** From space to a pane. What is behind the eye has no place. */
export function projector(orbit: Orbit, { width, height }: Size) {
  const { right, up, ahead } = axes(orbit);
  const [eye, focal] = [along(orbit.target, ahead, -orbit.distance), FOCAL * Math.min(width, height)];
  return (point: Point): [number, number] | undefined => {
    const [x, y, z] = [point[0] - eye[0], point[1] - eye[1], point[2] - eye[2]];
    const depth = x * ahead[0] + y * ahead[1] + z * ahead[2];
    if (depth < orbit.distance / 50) return undefined;
    return [
      width / 2 + (focal * (x * right[0] + y * right[1])) / depth,
      height / 2 - (focal * (x * up[0] + y * up[1] + z * up[2])) / depth,
    ];
  };
}

export const turned = (orbit: Orbit, dx: number, dy: number): Orbit => ({
  ...orbit,
  yaw: orbit.yaw - dx / 150,
  pitch: clamp(orbit.pitch + dy / 150, -Math.PI / 2, Math.PI / 2),
});

export function shifted(orbit: Orbit, dx: number, dy: number, { width, height }: Size): Orbit {
  const [{ right, up }, unit] = [axes(orbit), orbit.distance / (FOCAL * Math.min(width, height))];
  return { ...orbit, target: along(along(orbit.target, right, -dx * unit), up, dy * unit) };
}

/** 1, 2 or 5 times a power of ten, for about ten squares across the box. */
export function gridStep(low: Point, high: Point): number {
  const rough = (Math.max(high[0] - low[0], high[1] - low[1]) || 1) / 14;
  const power = 10 ** Math.floor(Math.log10(rough));
  return power * [1, 2, 5, 10].find((digit) => digit * power >= rough)!;
}
