import type { Correction, Marks, StoredCorrection } from "../../api/types";
import type { Pixel } from "../../lib/picture";
import { lastAtMost } from "../../lib/search";

export type Tool = "look" | "follow" | Correction["action"];

/** A pixel in one frame of one camera, whose own clock gives the time. */
export interface Place extends Pixel {
  camera: string;
  time_s: number;
  path?: string | null;
}

export interface Mark extends Pixel {
  frame: number;
  path: string | null;
}

/** What is drawn on one frame. */
export interface Seen {
  detections: Mark[];
  reprojections: Mark[];
}

export function marksIn(marks: Marks | undefined, first: number, last = first): Mark[] {
  if (!marks) return [];
  const [from, to] = [first - 1, last].map((frame) => lastAtMost(marks.frame, frame) + 1);
  const { u, v, path } = marks;
  return marks.frame
    .slice(from, to)
    .map((frame, n) => ({ frame, u: u[from + n], v: v[from + n], path: path[from + n] }));
}

function nearest<T extends Pixel>(marks: T[], to: Pixel, reach: number): T | undefined {
  const distance = ({ u, v }: Pixel) => Math.hypot(u - to.u, v - to.v);
  return marks.filter((mark) => distance(mark) <= reach).sort((a, b) => distance(a) - distance(b))[0];
}

/** The mark of the path nearest to a click: its ring, as a re-run takes the path that projects nearest. */
function pathAt({ detections, reprojections }: Seen, click: Pixel, reach: number): Mark | undefined {
  const mark = nearest([...detections.filter(({ path }) => path !== null), ...reprojections], click, reach);
  return mark && (reprojections.find(({ path }) => path === mark.path) ?? mark);
}

export interface Outcome {
  begun?: Place[];
  correction?: Correction;
  guide?: Place;
  selected?: string;
  /** Why the click did nothing. */
  refusal?: string;
}

const anchor = ({ camera, time_s, u, v }: Place) => ({ camera, time_s, u, v });

export const maskOf = (corners: Place[]): Correction => ({
  action: "mask",
  camera: corners[0].camera,
  outline: corners.map(({ u, v }) => `${u.toFixed(1)} ${v.toFixed(1)}`).join(" "),
});

export function cornersOf(outline: string): Pixel[] {
  const numbers = outline.split(" ").map(Number);
  return numbers.flatMap((u, n) => (n % 2 ? [] : { u, v: numbers[n + 1] }));
}

/** What a click does with a tool. It takes a mark within `reach` pixels of the picture. */
export function applyTool(
  tool: Exclude<Tool, "follow">,
  begun: Place[],
  click: Place,
  seen: Seen,
  reach: number,
): Outcome {
  const [first] = begun;
  const placed = (mark?: Mark) => mark && { ...click, u: mark.u, v: mark.v, path: mark.path };
  const [detection, path] = [nearest(seen.detections, click, reach), pathAt(seen, click, reach)].map(placed);
  const selected = path?.path ?? undefined;
  if (tool === "look") return { guide: detection ?? click, selected };
  if (tool === "add") return { guide: click, correction: { action: tool, ...anchor(click) } };
  if (tool === "mask") {
    if (first?.camera !== click.camera) return { begun: [click] };
    const closing = begun.length > 2 && nearest([first], click, reach);
    return closing ? { correction: maskOf(begun) } : { begun: [...begun, click] };
  }
  if (tool === "move" && first?.camera === click.camera && first.time_s === click.time_s)
    return { guide: click, correction: { action: tool, ...anchor(first), to_u: click.u, to_v: click.v } };
  if (tool === "move" || tool === "delete") {
    if (!detection) return { refusal: "There is no detection there. Click on a square." };
    return tool === "move"
      ? { begun: [detection], guide: detection }
      : { correction: { action: tool, ...anchor(detection) } };
  }
  if (!path) return { begun, refusal: "No path passes there in this frame. Click on a ring." };
  if (tool !== "join") return { selected, correction: { action: tool, ...anchor(path) } };
  if (!first) return { selected, begun: [path] };
  if (first.path === path.path) return { begun, refusal: "That is the same path. Click on the one that continues it." };
  const to = { to_camera: path.camera, to_time_s: path.time_s, to_u: path.u, to_v: path.v };
  return { correction: { action: tool, ...anchor(first), ...to } };
}

/** The corrections that are undone together, the newest first. */
export function strokesOf(corrections: StoredCorrection[]): StoredCorrection[][] {
  const strokes = new Map<string, StoredCorrection[]>();
  for (const one of corrections)
    strokes
      .set(one.stroke, strokes.get(one.stroke) ?? [])
      .get(one.stroke)!
      .push(one);
  return [...strokes.values()].reverse();
}

/** Whether corrections have been made or undone since a run that started then, and used so many. */
export const changedSince = (corrections: StoredCorrection[], started: string, used: number) =>
  corrections.length !== used || corrections.some(({ created }) => Date.parse(created) > Date.parse(started));
