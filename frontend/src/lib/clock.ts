import { create } from "zustand";

import { clamp } from "./search";

interface ClockState {
  time: number;
  direction: -1 | 0 | 1;
  start: number;
  end: number;
}

/** A page's time, and the ways to move it. */
export function createClock() {
  /** Changes with every frame, so components subscribe to it narrowly. */
  const useClock = create<ClockState>(() => ({ time: 0, direction: 0, start: 0, end: 0 }));

  function seek(time: number) {
    useClock.setState(({ start, end }) => ({ time: clamp(time, start, end) }));
  }

  function step(by: number) {
    useClock.setState({ direction: 0 });
    seek(useClock.getState().time + by);
  }

  /** Plays that way, or pauses if it already does. From the far end, it starts over. */
  function toggle(direction: -1 | 1) {
    useClock.setState((clock) => {
      if (clock.direction === direction) return { direction: 0 };
      const [from, to] = direction > 0 ? [clock.start, clock.end] : [clock.end, clock.start];
      return { direction, time: clock.time === to ? from : clock.time };
    });
  }

  function advance(by: number) {
    const { time, direction, start, end } = useClock.getState();
    if (!direction) return;
    const next = clamp(time + direction * by, start, end);
    useClock.setState({ time: next, direction: next === (direction > 0 ? end : start) ? 0 : direction });
  }

  return { useClock, seek, step, toggle, advance };
}

export type Clock = ReturnType<typeof createClock>;
