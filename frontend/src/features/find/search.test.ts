import { expect, test } from "vitest";

import { areaQuery } from "./search";

test.each([
  [[170, -10, 190, 10], { west: 170, east: 190, south: -10, north: 10 }],
  [[-190, -10, -170, 10], { west: 170, east: 190, south: -10, north: 10 }],
  [[1090, 0, 1100, 1], { west: 10, east: 20, south: 0, north: 1 }],
  [[-300, -95, 300, 95], { south: -90, north: 90 }],
])("the area %j is asked for as %j", (bounds, query) => {
  expect(areaQuery(bounds)).toEqual(query);
});
