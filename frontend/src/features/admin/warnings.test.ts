import { expect, test } from "vitest";

import { warningsOf } from "./warnings";

const NOW = Date.parse("2021-06-10T00:00Z");
const WELL = {
  queue: "Redis",
  queue_answers: true,
  workers: [{}],
  disk_bytes: 1e12,
  free_bytes: 5e11,
  last_backup: "2021-06-04T00:00Z",
};

test.each([
  [{}, []],
  [{ workers: [] }, ["No worker is running"]],
  [{ queue_answers: false }, ["The queue (Redis) does not answer"]],
  [{ free_bytes: 2e9 }, ["only 2 GB free"]],
  [{ last_backup: null }, ["never been backed up"]],
  [{ last_backup: "2021-06-02T00:00Z" }, ["8 d ago"]],
])("%j warns of %j", (change, parts) => {
  const texts = warningsOf({ ...WELL, ...change }, NOW).map(({ text }) => text);
  expect(texts).toEqual(parts.map((part) => expect.stringContaining(part)));
});
