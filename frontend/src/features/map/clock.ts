import { create } from "zustand";

import { createClock } from "../../lib/clock";
import type { Position } from "../../render/fixes";
import type { Frame } from "../../render/frames";

export const { useClock, seek, step, toggle, advance } = createClock();

/** What the renderer reports back: the frame that each layer shows, and where the selected animal is. */
export const useShown = create<{ frames: Record<string, Frame | null>; position?: Position }>(() => ({ frames: {} }));
