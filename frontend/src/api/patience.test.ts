import { afterEach, beforeEach, expect, test, vi } from "vitest";

import { MINUTE } from "../lib/format";
import { ApiError } from "./client";
import { patiently } from "./patience";

beforeEach(() => vi.useFakeTimers());
afterEach(() => vi.useRealTimers());

/** How many minutes pass before a task that always fails is given up. */
async function minutesTried(status: number, meanwhile: (renew: () => void, minutes: number) => void = () => {}) {
  const start = Date.now();
  const minutes = () => (Date.now() - start) / MINUTE;
  const ended = patiently(async (renew) => {
    meanwhile(renew, minutes());
    throw new ApiError("", status);
  }).catch(minutes);
  await vi.runAllTimersAsync();
  return ended;
}

test.each([0, 502, 503, 504])("an outage (%i) is waited out for ten minutes", async (status) => {
  expect(await minutesTried(status)).toBeCloseTo(10, 0);
});

test.each([401, 460, 500, 507])("a refusal (%i) is not repeated", async (status) => {
  expect(await minutesTried(status)).toBe(0);
});

test("the ten minutes count from the last progress", async () => {
  expect(await minutesTried(0, (renew, minutes) => minutes < 30 && renew())).toBeCloseTo(40, 0);
});

test("cancelling ends the wait at once", async () => {
  const stop = new AbortController();
  const waiting = patiently(() => Promise.reject(new ApiError("", 0)), { signal: stop.signal });
  await vi.advanceTimersByTimeAsync(MINUTE);
  stop.abort();
  await expect(waiting).rejects.toMatchObject({ name: "AbortError" });
});
