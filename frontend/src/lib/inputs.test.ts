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

test.each([
  ["paths tracks", "paths tracks", "paths"],
  ["paths tracks", "tracks", "tracks"],
  ["tracks sensors", "tracks sensors", ""],
])("offered %s, a study with %s starts with %s", (offered, has, used) => {
  const datasets = has.split(" ").map((kind) => ({ kind }));
  expect(kindsToUse(offered.split(" "), datasets).join(" ")).toBe(used);
});
