import { expect, test } from "vitest";

import { bestColumns, framed, whole } from "./picture";

const [picture, pane] = [
  { width: 1920, height: 1080 },
  { width: 480, height: 400 },
];

test("a whole picture touches the pane's sides, and zooming keeps the pixel under the pointer", () => {
  const view = framed(picture, pane, whole(picture));
  expect(view.toPane({ u: -0.5, v: -0.5 })).toEqual([0, 65]);
  expect(framed(picture, pane, view.zoomed(4, 100, 150)).toPixel(100, 150)).toEqual(view.toPixel(100, 150));
  expect(view.panned(1e4, 0).u).toBe(0);
});

test("cameras are tiled as large as they go", () => {
  expect([1, 2, 4, 12].map((cameras) => bestColumns(cameras, picture, { width: 960, height: 700 }))).toEqual([
    1, 1, 2, 3,
  ]);
});
