import { MINUTE } from "../lib/format";
import { ApiError } from "./client";

const PATIENCE_MS = 10 * MINUTE;

export const isOutage = (error: unknown) => error instanceof ApiError && error.outage;
export const retryDelay = (failures: number) => Math.min(500 * 2 ** failures, 4000);

interface Options {
  signal?: AbortSignal;
  onWait?: () => void;
  passes?: (error: unknown) => boolean;
}

/** Repeats a task through an outage of up to ten minutes. A task that has got somewhere calls `renew`. */
export async function patiently<T>(
  task: (renew: () => void) => Promise<T>,
  { signal, onWait, passes = isOutage }: Options = {},
): Promise<T> {
  let [failures, since] = [0, 0];
  for (;;) {
    signal?.throwIfAborted();
    try {
      return await task(() => (failures = 0));
    } catch (error) {
      if (!failures) since = Date.now();
      if (signal?.aborted || !passes(error) || Date.now() - since > PATIENCE_MS) throw error;
      onWait?.();
      await pause(retryDelay(failures++), signal);
    }
  }
}

function pause(ms: number, signal?: AbortSignal) {
  return new Promise<void>((resolve) => {
    const wake = () => {
      signal?.removeEventListener("abort", wake);
      resolve();
    };
    setTimeout(wake, ms);
    signal?.addEventListener("abort", wake);
  });
}
