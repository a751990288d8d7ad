import { expect, test } from "vitest";

import { Prose } from "./Prose";

test("a parameter goes by its label in the form, and any other name stays code", () => {
  const fields = [{ name: "within_m", title: "Within (m)", required: false }];
  const parts = Prose({ text: "Give `within_m` or a column `pair`.", fields });
  expect(parts).toMatchObject(["Give ", "“Within (m)”", " or a column ", { props: { children: "pair" } }, "."]);
});

test("so does a setting", () => {
  const fields = [{ name: "alone", title: "Alone", required: false }];
  expect(Prose({ text: "Set alone=false, or sex=male.", fields })).toEqual(["Set “Alone” = off, or sex=male."]);
});
