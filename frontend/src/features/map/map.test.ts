import { expect, test } from "vitest";

import { HOUR } from "../../lib/format";
import { toAddress } from "../../lib/address";
import { advance, toggle, useClock } from "./clock";
import { colouring, NO_VALUE } from "./colouring";
import { seasonAround, timingOf } from "./timing";
import { fromAddress } from "./view";

test("the clock stops at either end, and starts over from there", () => {
  useClock.setState({ start: 10, end: 20, time: 15, direction: 0 });
  toggle(-1);
  advance(100);
  expect(useClock.getState()).toMatchObject({ time: 10, direction: 0 });
  toggle(-1);
  expect(useClock.getState()).toMatchObject({ time: 20, direction: -1 });
});

test("aligned animals share a clock that starts at zero", () => {
  const animals = ["01", "05"].map((day, n) => ({
    individual: day,
    fixes: 3,
    length_m: 0,
    start: `2021-06-${day}T00:00Z`,
    end: `2021-06-${day}T0${2 + n}:00Z`,
  }));
  expect(timingOf(animals, [], {}).busy).toHaveLength(2);
  expect(timingOf(animals, [], { aligned: true })).toMatchObject({ start: 0, end: 3 * HOUR });
});

test("a category has one colour in every dataset", () => {
  const infos = [{ categories: ["female", "male"] }, { categories: ["male"] }];
  const { colourOf, palette } = colouring("sex", infos, []);
  expect(colourOf(infos[1])(0)).toBe(colourOf(infos[0])(1));
  expect(palette[colourOf(infos[0])(NaN)]).toBe(NO_VALUE);
});

test("a view survives its address, and so does the start of one that was cut", () => {
  const view = { selected: "007", hidden: ["a&b=#", "鳥"] };
  expect(fromAddress(`#${toAddress(view)}`)).toEqual(view);
  expect(fromAddress(toAddress(view).slice(0, -4))).toEqual({ selected: "007" });
});

test("a movie spans the season that the clock is in", () => {
  const busy: [number, number][] = [
    [0, 10],
    [15, 20],
    [400, 410],
  ];
  expect([5, 100, 900].map((time) => seasonAround(busy, time))).toEqual([
    [0, 20],
    [400, 410],
    [400, 410],
  ]);
});
