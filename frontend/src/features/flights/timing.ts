import type { CameraClock, Footage, FrameTimes } from "../../api/types";
import { lastAtMost } from "../../lib/search";

/** A camera's footage, with the clock that puts it on the common timeline. Before a run, each keeps its own time. */
export interface Camera extends Footage {
  clock?: CameraClock;
  /** The dataset that holds it, and its name there. A stereo result has names of its own: left and right. */
  recording: string;
  stream: string;
}

/** A frame, and its time on its camera's own clock. */
export interface Moment {
  frame: number;
  time_s: number;
}

export const toCommon = ({ clock }: Camera, own: number) => (clock?.offset_s ?? 0) + own * (1 + (clock?.drift ?? 0));
export const toOwn = ({ clock }: Camera, common: number) =>
  (common - (clock?.offset_s ?? 0)) / (1 + (clock?.drift ?? 0));

/** From the first frame to the last, on the common clock. */
export const spanOf = (camera: Camera) => [toCommon(camera, 0), toCommon(camera, camera.duration_s - 1 / camera.fps)];

export function isFilming(camera: Camera, time: number): boolean {
  const [start, end] = spanOf(camera);
  return time > start - 0.51 / camera.fps && time < end + 0.51 / camera.fps;
}

export function nearestFrame({ first, times }: FrameTimes, own: number): number {
  const before = Math.max(0, lastAtMost(times, own));
  return first + before + Number(times[before + 1] - own < own - times[before]);
}

/** The time of the camera's next frame, or its last. Where the times are not at hand, its rate stands in for them. */
export function stepFrom(camera: Camera, known: FrameTimes | undefined, time: number, way: number): number {
  const own = known?.times[nearestFrame(known, toOwn(camera, time)) - known.first + way];
  return own === undefined ? time + way / camera.fps : toCommon(camera, own);
}

/** Stepping by its frames passes over none of the others'. */
export function fastest(cameras: Camera[], time: number): Camera | undefined {
  const filming = cameras.filter((camera) => isFilming(camera, time));
  return filming.find(({ fps }) => filming.every((other) => other.fps < 1.01 * fps));
}
