import { expect, test } from "vitest";

import { kindsToUse } from "./inputs";

test.each([
  ["recording points lenses distances rig", "distances lenses recording"],
  ["points lenses rig", "points rig"],
  ["recording lenses", "lenses recording"],
  ["tracks sensors", ""],
])("a study with %s starts with %s", (has, used) => {
  const offered = ["recording", "points", "lenses", "distances", "rig", "sensors"];
  const datasets = has.split(" ").map((kind) => ({ kind }));
  expect(kindsToUse(offered, datasets).sort().join(" ")).toBe(used);
});
