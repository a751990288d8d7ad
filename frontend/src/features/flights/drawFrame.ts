import type { Correction } from "../../api/types";
import type { Framed, Pixel } from "../../lib/picture";
import { clamp } from "../../lib/search";
import { pathColour, pathLabel } from "../../render/space";
import type { Camera } from "./timing";
import { cornersOf, type Mark, type Seen } from "./tools";

export interface Overlay extends Seen {
  bitmap: ImageBitmap;
  /** Of this frame, on the camera's clock. */
  time_s: number;
  /** The selected path in the frames around. */
  route: Mark[];
  selected?: string;
  /** This camera's. */
  corrections: Correction[];
  curves: number[][][];
  guide?: Pixel;
  begun: Pixel[];
  trail: Pixel[];
}

const [LOOSE, GUIDE, CORRECTED] = ["#ffffff", "#66d9e8", "#ffe066"];
const WORDS = { add: "", move: "", delete: "deleted", split: "split", join: "joined", remove: "removed", mask: "" };

export function drawFrame(context: CanvasRenderingContext2D, camera: Camera, view: Framed, overlay: Overlay) {
  const { toPane, scale } = view;
  context.imageSmoothingEnabled = scale < 4;
  const picture = [...toPane({ u: -0.5, v: -0.5 }), camera.width * scale, camera.height * scale] as const;
  context.drawImage(overlay.bitmap, ...picture);
  context.rect(...picture);
  context.clip();
  // Marks grow with the picture, so that they surround an animal rather than hide it.
  const half = clamp(10 * scale, 5, 14);
  Object.assign(context, { font: `600 11px ${getComputedStyle(context.canvas).fontFamily}`, lineJoin: "round" });

  /** With a dark edge, to show on any picture. */
  function stroke(colour: string, width: number, trace: () => void) {
    context.beginPath();
    trace();
    Object.assign(context, { strokeStyle: "#0008", lineWidth: width + 2 }).stroke();
    Object.assign(context, { strokeStyle: colour, lineWidth: width }).stroke();
  }
  const line = (points: Pixel[], colour: string, width = 1.2) =>
    stroke(colour, width, () => points.forEach((point) => context.lineTo(...toPane(point))));
  const ring = (at: Pixel, colour: string, radius: number, width = 1.5) =>
    stroke(colour, width, () => context.arc(...toPane(at), radius, 0, 2 * Math.PI));
  const cross = (at: Pixel, colour: string) =>
    stroke(colour, 1.5, () => {
      const [x, y] = toPane(at);
      for (const [dx, dy] of [
        [1, 0],
        [-1, 0],
        [0, 1],
        [0, -1],
      ]) {
        context.moveTo(x + 3 * dx, y + 3 * dy);
        context.lineTo(x + 9 * dx, y + 9 * dy);
      }
    });
  function label(at: Pixel, text: string, colour: string, dy: number) {
    const [x, y] = toPane(at);
    Object.assign(context, { strokeStyle: "#000c", lineWidth: 3 }).strokeText(text, x + half + 7, y + dy);
    Object.assign(context, { fillStyle: colour }).fillText(text, x + half + 7, y + dy);
  }

  for (const { outline } of overlay.corrections) {
    if (!outline) continue;
    const corners = cornersOf(outline);
    line([...corners, corners[0]], CORRECTED);
    Object.assign(context, { fillStyle: `${CORRECTED}30` }).fill();
  }
  for (const curve of overlay.curves)
    line(
      curve.map(([u, v]) => ({ u, v })),
      GUIDE,
    );
  const head = overlay.reprojections.find(({ path }) => path === overlay.selected);
  const clear = overlay.route.filter(({ u, v }) => !head || scale * Math.hypot(u - head.u, v - head.v) > 1.5 * half);
  for (const mark of clear) ring(mark, pathColour(mark.path!), 0.6, 1.2);
  for (const mark of overlay.detections) {
    const [x, y] = toPane(mark);
    stroke(mark.path === null ? LOOSE : pathColour(mark.path), 1, () =>
      context.rect(x - half, y - half, 2 * half, 2 * half),
    );
  }
  for (const mark of overlay.reprojections) {
    ring(mark, pathColour(mark.path!), 1.5 * half + 3, mark.path === overlay.selected ? 3 : 1.5);
    label(mark, pathLabel(mark.path!), LOOSE, -half - 4);
  }
  const isNow = (time?: number | null) => time != null && Math.abs(time - overlay.time_s) < 0.5 / camera.fps;
  for (const { action, camera: from, time_s, u = 0, v = 0, to_camera, to_time_s, to_u, to_v } of overlay.corrections) {
    const [here, there] = [
      { u, v },
      { u: to_u!, v: to_v! },
    ];
    if (to_camera === camera.name && isNow(to_time_s)) label(there, WORDS.join, CORRECTED, 16);
    if (action === "mask" || from !== camera.name || !isNow(time_s)) continue;
    if (action === "move") line([here, there], CORRECTED);
    cross(action === "move" ? there : here, CORRECTED);
    label(here, WORDS[action], CORRECTED, 16);
  }
  if (overlay.guide) cross(overlay.guide, GUIDE);
  line(overlay.begun, CORRECTED);
  for (const corner of overlay.begun) ring(corner, CORRECTED, corner === overlay.begun[0] ? 7 : 2);
  line(overlay.trail, CORRECTED);
  if (overlay.trail.length) ring(overlay.trail.at(-1)!, CORRECTED, 14, 2);
}
