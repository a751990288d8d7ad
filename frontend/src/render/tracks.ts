import { lastAtMost } from "../lib/search";
import type { Fixes, Position } from "./fixes";
import type { AnimalSpec, Scene, TrackSpec } from "./scene";
import { copiesInView, toPixel, type Viewport } from "./viewport";

export interface Drawable {
  spec: TrackSpec;
  fixes: Fixes;
  colours?: Uint8Array;
}

/** An animal as it was last drawn, in pixels. */
export interface Head {
  animal: AnimalSpec;
  position: Position;
  x: number;
  y: number;
  colour: string;
}

// From the end of the tail to the head.
const FADE = [0.25, 0.55, 0.95];
// Without a GPU, one-pixel lines are several times faster to draw than wider ones.
const CROWD = 60;
const SHORTEST_PX = 2;

/** Lines collected by colour, so that a frame takes few strokes. */
class Pen {
  readonly paths = new Map<string, Path2D>();
  private path?: Path2D;
  private colour?: string;
  private x = 0;
  private y = 0;

  jump(x: number, y: number) {
    [this.x, this.y, this.colour] = [x, y, undefined];
  }

  line(x: number, y: number, colour: string, last: boolean) {
    if (!last && Math.abs(x - this.x) + Math.abs(y - this.y) < SHORTEST_PX) return;
    if (colour !== this.colour) {
      if (!this.paths.has(colour)) this.paths.set(colour, new Path2D());
      [this.path, this.colour] = [this.paths.get(colour), colour];
      this.path!.moveTo(this.x, this.y);
    }
    this.path!.lineTo(x, y);
    this.x = x;
    this.y = y;
  }

  /** A fix with a gap on both sides has no line to show it. */
  dot(x: number, y: number, colour: string) {
    this.jump(x - 1.5, y);
    for (const [dx, dy] of [
      [0, -1.5],
      [1.5, 0],
      [0, 1.5],
      [-1.5, 0],
    ])
      this.line(x + dx, y + dy, colour, true);
  }

  stroke(context: CanvasRenderingContext2D, alpha: number, width: number, casing?: string) {
    [context.globalAlpha, context.lineWidth, context.lineJoin] = [alpha, width, width > 1 ? "round" : "miter"];
    for (const [colour, path] of this.paths) {
      context.strokeStyle = casing ?? colour;
      context.stroke(path);
    }
  }
}

/** The whole of every track, faintly. */
export function drawRoutes(context: CanvasRenderingContext2D, view: Viewport, sets: Drawable[], overColours: boolean) {
  const pen = new Pen();
  for (const { spec, fixes, colours } of sets) {
    for (const run of fixes.runs.filter((run) => !spec.animals[run.animal].hidden)) {
      for (const copy of copiesInView(view, run.left, run.right)) {
        const [left, top] = [view.x - copy, view.y];
        for (let row = run.first; row < run.end; row++) {
          const [x, y] = [(fixes.x[row] - left) * view.scale, (fixes.y[row] - top) * view.scale];
          const colour = spec.palette[colours ? colours[row] : spec.animals[run.animal].colour];
          const ends = row + 1 === run.end || fixes.columns.gap[row + 1] === 1;
          if (row > run.first && !fixes.columns.gap[row]) pen.line(x, y, colour, ends);
          else if (ends) pen.dot(x, y, colour);
          else pen.jump(x, y);
        }
      }
    }
  }
  // A dark edge lets the colours show on a pale sea and on any layer alike.
  const alpha = !overColours && sets.some(({ fixes }) => fixes.runs.length > 5) ? 0.5 : 0.9;
  context.translate(0.7, 0.7);
  pen.stroke(context, alpha * (overColours ? 0.7 : 0.4), 1, "#0b1320");
  context.translate(-0.7, -0.7);
  pen.stroke(context, alpha, 1);
}

/** Each animal as a head with a fading tail. A hollow head marks the last known place of one that is not tracked now. */
export function drawAnimals(
  context: CanvasRenderingContext2D,
  view: Viewport,
  sets: Drawable[],
  scene: Scene,
  clock: number,
): Head[] {
  const pens = FADE.map(() => new Pen());
  const heads: Head[] = [];
  for (const { spec, fixes, colours } of sets) {
    const { time, gap } = fixes.columns;
    for (const run of fixes.runs) {
      const animal = spec.animals[run.animal];
      const now = scene.aligned ? animal.start + clock : clock;
      const from = Math.max(now - scene.tail, time[run.first]);
      const head = !animal.hidden && from <= animal.end && fixes.positionAt(run, now);
      if (!head) continue;
      const start = fixes.positionAt(run, from)!;
      const colourAt = (row: number) => spec.palette[colours ? colours[row] : animal.colour];
      const bandEnds = FADE.map((_, band) => {
        const until = Number.isFinite(scene.tail)
          ? now - scene.tail * (1 - (band + 1) / FADE.length)
          : band < 2
            ? -Infinity
            : now;
        return lastAtMost(time, until, run.first, run.end);
      });
      const headColour = colourAt(head.tracked && time[head.row] < now ? head.row + 1 : head.row);
      const [startX, startY] = view.projection.toWorld(start.lon, start.lat);
      const [headX, headY] = view.projection.toWorld(head.lon, head.lat);
      for (const copy of copiesInView(view, Math.min(run.left, headX), Math.max(run.right, headX))) {
        const [left, top, scale] = [view.x - copy, view.y, view.scale];
        let [x, y, row] = [(startX - left) * scale, (startY - top) * scale, start.row + 1];
        pens.forEach((pen, band) => {
          pen.jump(x, y);
          for (const last = bandEnds[band]; row <= last; row++) {
            x = (fixes.x[row] - left) * scale;
            y = (fixes.y[row] - top) * scale;
            const ends = row + 1 === run.end || gap[row + 1] === 1;
            if (!gap[row]) pen.line(x, y, colourAt(row), ends || row === last);
            else if (ends) pen.dot(x, y, colourAt(row));
            else pen.jump(x, y);
          }
        });
        [x, y] = [(headX - left) * scale, (headY - top) * scale];
        if (head.tracked) pens.at(-1)!.line(x, y, headColour, true);
        if (spec.rings && head.tracked) drawRing(context, view, head, fixes.columns.value?.[head.row] ?? 0, headColour);
        heads.push({ animal, position: head, x, y, colour: headColour });
      }
    }
  }
  const crowded = heads.length > CROWD;
  if (!crowded) pens.forEach((pen, band) => pen.stroke(context, FADE[band] * 0.6, 4, "#0b1320"));
  pens.forEach((pen, band) => pen.stroke(context, FADE[band], crowded ? 1 : 2.2));
  drawHeads(context, heads, crowded, scene.selected);
  return heads;
}

function drawRing(
  context: CanvasRenderingContext2D,
  view: Viewport,
  { lon, lat }: Position,
  metres: number,
  colour: string,
) {
  const [x, y] = toPixel(view, lon, lat);
  const [nearX, nearY] = toPixel(view, lon, lat - Math.sign(lat || 1) * 1e-3);
  context.beginPath();
  context.arc(x, y, (Math.hypot(nearX - x, nearY - y) * metres) / 111.2, 0, 2 * Math.PI);
  [context.fillStyle, context.strokeStyle, context.lineWidth, context.globalAlpha] = [colour, colour, 1.5, 0.15];
  context.fill();
  context.globalAlpha = 1;
  context.stroke();
}

function drawHeads(context: CanvasRenderingContext2D, heads: Head[], crowded: boolean, selected?: string) {
  const disc = (head: Head, radius: number) => {
    context.beginPath();
    context.arc(head.x, head.y, radius, 0, 2 * Math.PI);
  };
  const ring = (head: Head, radius: number, colour: string, width: number) => {
    disc(head, radius);
    [context.strokeStyle, context.lineWidth] = [colour, width];
    context.stroke();
  };
  context.globalAlpha = 1;
  for (const head of heads) {
    if (head.position.tracked) {
      disc(head, crowded ? 2.5 : 5);
      context.fillStyle = head.colour;
      context.fill();
      if (!crowded) ring(head, 5, "#ffffff", 1.5);
    } else {
      ring(head, crowded ? 2 : 4, head.colour, crowded ? 1 : 2);
    }
  }
  for (const head of heads.filter((head) => head.animal.name === selected)) {
    ring(head, 10, "#0b1320", 3.5);
    ring(head, 10, "#ffffff", 1.5);
  }
}
