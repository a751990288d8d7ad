import { expect, test } from "vitest";

import { linesOf, prepare, seriesOf } from "./pair";

const rowsOf = (role, times) =>
  times.map((time_s) => ({ role, path: role, time_s, x: time_s, y: 0, speed_ms: time_s }));
const replayed = prepare([...rowsOf("front", [0, 1, 2, 6, 7]), ...rowsOf("rear", [2, 3, 4])], [0, 0, 1]);

test("nothing is drawn across a gap", () => {
  expect(linesOf(replayed, [0, 7]).map(({ x }) => x)).toEqual([
    [0, 1, 2],
    [6, 7],
    [2, 3, 4],
  ]);
  expect(seriesOf(replayed, "front", "speed_ms", [0, 7], 0)[1]).toEqual([0, 1, 2, null, 6, 7, null]);
});

test("a shifted series shows earlier what came later", () => {
  expect(seriesOf(replayed, "rear", "speed_ms", [0, 1], 2)).toEqual([
    [0, 1, 2, 2.5],
    [2, 3, 4, null],
  ]);
});
