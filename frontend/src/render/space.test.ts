import { expect, test } from "vitest";

import { gridStep, orbitAround, projector, shifted } from "./orbit";
import { pickLine, placeAt } from "./space";

const [low, high, size] = [[0, 0, 0], [7, 4, 3], { width: 400, height: 300 }];
const line = { path: "a", time_s: [1, 3], x: [0, 4], y: [0, 0], z: [1, 3] };

test("space is not mirrored, z is up, and what is behind the eye is not drawn", () => {
  const orbit = { target: [0, 0, 0], distance: 10, yaw: 0, pitch: 0.3 };
  const [x, y, z] = [
    [1, 0, 0],
    [0, 1, 0],
    [0, 0, 1],
  ].map(projector(orbit, size));
  expect([x[0] > 200, y[1] < 150, z[1] < y[1]]).toEqual([true, true, true]);
  expect(projector(orbit, size)([0, -20, 0])).toBeUndefined();
  expect(projector(shifted(orbit, 30, -20, size), size)([0, 0, 0]).map(Math.round)).toEqual([230, 130]);
});

test("a path is placed in time and picked by a click", () => {
  expect([0.8, 2, 3.6].map((time) => placeAt(line, time, 0.5))).toEqual([[0, 0, 1], [2, 0, 2], undefined]);
  const project = projector(orbitAround(low, high, size), size);
  expect(pickLine([line], project, ...project([4, 0, 3]))).toEqual({ path: "a", time: 3 });
  expect(pickLine([line], project, 0, 0)).toBeUndefined();
  expect([gridStep(low, high), gridStep(low, [100, 3, 3])]).toEqual([0.5, 10]);
});
