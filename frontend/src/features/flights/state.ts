import { create } from "zustand";

import type { Footage, JobDetail, Overview, StoredCorrection } from "../../api/types";
import { createClock } from "../../lib/clock";
import type { Camera, Moment } from "./timing";
import type { Place, Tool } from "./tools";

/** What a page shows: a result with its videos, paths alone, or a recording that has not been run. */
export interface Subject {
  study: string;
  title: string;
  job?: JobDetail;
  /** The address of the routes for its paths. */
  review?: string;
  overview?: Overview;
  /** The dataset that holds its paths. */
  paths?: string;
  /** The parameters of `stereo-flights`, if these are a stereo pair's videos. */
  stereo?: Record<string, unknown>;
  cameras: Camera[];
  /** With the cameras' names as the page shows them. */
  corrections: StoredCorrection[];
}

export interface Trail {
  camera: Camera;
  spots: (Moment & { u: number; v: number })[];
  running: boolean;
  lost?: string | null;
}

interface ReviewState {
  tool: Tool;
  /** The clicks so far of a correction that takes several. */
  begun: Place[];
  /** The pixel whose epipolar curves the other cameras show, and when it was chosen. */
  guide?: Place & { time: number };
  selected?: string;
  /** Counts the jumps to a doubt, after each of which the cameras close in on the selected path. */
  jumps: number;
  trail?: Trail;
  enlarged?: Footage["name"];
  stretch: boolean;
}

export const useReview = create<ReviewState>(() => ({ tool: "look", begun: [], jumps: 0, stretch: false }));
export const resetReview = () =>
  useReview.setState(({ stretch }) => ({ ...useReview.getInitialState(), stretch }), true);

/** In seconds, on the first camera's clock. */
export const clock = createClock();
export const { useClock, seek, step, toggle, advance } = clock;

export function pauseAt(time: number) {
  useClock.setState({ direction: 0 });
  seek(time);
}
