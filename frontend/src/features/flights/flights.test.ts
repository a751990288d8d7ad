import { expect, test } from "vitest";

import { formatSeconds } from "../../lib/format";
import { blankTapes, tapesAsCsv } from "./tapes";
import { fastest, isFilming, nearestFrame, stepFrom, toCommon } from "./timing";
import { applyTool, changedSince, cornersOf, marksIn, strokesOf } from "./tools";

const slow = { name: "a", fps: 30, duration_s: 10 };
const fast = { name: "b", fps: 60, duration_s: 5, clock: { offset_s: 1, drift: 0.001 } };

test("stepping follows the true times of the fastest camera that is filming", () => {
  const known = { first: 60, times: [1, 1.016, 1.05, 1.066] };
  expect([0, 1.03, 1.04, 9].map((own) => nearestFrame(known, own))).toEqual([60, 61, 62, 63]);
  expect(stepFrom(fast, known, toCommon(fast, 1.016), 1)).toBeCloseTo(1 + 1.05 * 1.001, 9);
  expect(stepFrom(fast, undefined, 3, -1)).toBeCloseTo(3 - 1 / 60);
  expect([0.5, 3, 7, 11].map((time) => fastest([slow, fast], time)?.name)).toEqual(["a", "b", "a", undefined]);
  expect([0.98, 0.995].map((time) => isFilming(fast, time))).toEqual([false, true]);
});

test("times read as on a stopwatch", () => {
  expect([0, -0.31, 59.9996, 3723.25].map(formatSeconds)).toEqual(["0:00.000", "−0:00.310", "1:00.000", "1:02:03.250"]);
});

const seen = {
  detections: [
    { frame: 3, u: 10, v: 10, path: "1" },
    { frame: 3, u: 50, v: 50, path: null },
  ],
  reprojections: [
    { frame: 3, u: 12, v: 10, path: "1" },
    { frame: 3, u: 90, v: 90, path: "2" },
  ],
};
const at = (u, v, time_s = 0.1) => ({ camera: "a", time_s, u, v });

test("a correction is anchored to the mark that was clicked, and not to the click", () => {
  expect(applyTool("split", [], at(9, 10), seen, 5).correction).toEqual({ action: "split", ...at(12, 10) });
  expect(applyTool("delete", [], at(52, 50), seen, 5).correction).toEqual({ action: "delete", ...at(50, 50) });
  expect(applyTool("remove", [], at(50, 50), seen, 5).refusal).toMatch("No path");
  expect(applyTool("delete", [], at(90, 90), seen, 5).refusal).toMatch("no detection");
});

test("a join takes two paths, and a move stays in its frame", () => {
  const { begun } = applyTool("join", [], at(10, 10), seen, 5);
  expect(applyTool("join", begun, at(12, 10, 0.5), seen, 5)).toMatchObject({ begun, refusal: expect.any(String) });
  const joined = applyTool("join", begun, at(91, 90, 0.5), seen, 5).correction;
  expect(joined).toEqual({ action: "join", ...at(12, 10), to_camera: "a", to_time_s: 0.5, to_u: 90, to_v: 90 });
  expect(applyTool("move", begun, at(30, 31), seen, 5).correction).toMatchObject({ u: 12, to_u: 30, to_v: 31 });
  expect(applyTool("move", begun, at(30, 31, 0.2), seen, 5).correction).toBeUndefined();
});

test("a mask closes at its first corner", () => {
  const corners = [at(0, 0), at(40, 0), at(40, 30.5)];
  expect(applyTool("mask", corners.slice(0, 2), at(1, 1), seen, 5).begun).toHaveLength(3);
  const { outline } = applyTool("mask", corners, at(1, 1), seen, 5).correction;
  expect(cornersOf(outline)).toEqual(corners.map(({ u, v }) => ({ u, v })));
});

test("marks are found by frame", () => {
  const marks = { frame: [1, 3, 3, 4], u: [1, 2, 3, 4], v: [0, 0, 0, 0], path: [null, "a", "b", "a"] };
  expect([2, 3].map((frame) => marksIn(marks, frame).map(({ u }) => u))).toEqual([[], [2, 3]]);
});

test("a run is out of date after a correction, an undo, or one of each", () => {
  const [old, late] = ["10:00", "12:00"].map((time) => ({ stroke: time, created: `2021-06-01T${time}Z` }));
  const changed = [[old], [old, late], [], [late]].map((now) => changedSince(now, "2021-06-01T11:00Z", 1));
  expect(changed).toEqual([false, true, true, true]);
  expect(strokesOf([old, old, late])).toEqual([[late], [old, old]]);
});

test("typed tapes become a table without the blank ones", () => {
  const tapes = blankTapes(['a,"1"', "b", "c", "d"]);
  expect(tapes.map(({ b }) => b)).toEqual(["b", "c", "c"]);
  tapes[0].metres = "2.50";
  expect(tapesAsCsv(tapes)).toBe('camera_a,camera_b,metres\n"a,""1""","b",2.5\n');
});
