import { create } from "zustand";

import { createClock } from "../../lib/clock";
import type { Position } from "../../render/fixes";
import type { Frame } from "../../render/frames";

export const { useClock, seek, step, toggle, advance } = createClock();

/** What the renderer reports back: the frame that each layer shows, and where the selected animal is. */
interface Shown {
  frames: Record<string, Frame | null>;
  /** Null where it has none, and undefined while that is not known. */
  position?: Position | null;
}

export const useShown = create<Shown>(() => ({ frames: {} }));
