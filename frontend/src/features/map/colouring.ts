import type { ColumnInfo } from "../../api/types";
import { clamp } from "../../lib/search";
import { CATEGORY_COLOURS } from "../../render/specs";

export const NO_VALUE = "#9aa3ad";
const SHADES = 24;
const MOST_TRIPS = 1000;

export interface Colouring {
  column: string;
  /** Its last colour is NO_VALUE. */
  palette: string[];
  range?: [number, number];
  categories?: string[];
  /** For one dataset's description of the column, from its values to indices into the palette. */
  colourOf: (info: ColumnInfo) => (value: number) => number;
}

/** One scale for a column across datasets, each of which numbers its own categories. */
export function colouring(column: string, infos: ColumnInfo[], ramp: string[]): Colouring {
  if (infos.some((info) => info.categories)) {
    const categories = [...new Set(infos.flatMap((info) => info.categories ?? []))].sort();
    const palette = [...CATEGORY_COLOURS, NO_VALUE];
    const colourOf = (info: ColumnInfo) => {
      const indices = info.categories?.map((name) => categories.indexOf(name) % CATEGORY_COLOURS.length) ?? [];
      return (value: number) => indices[value] ?? palette.length - 1;
    };
    return { column, palette, categories, colourOf };
  }
  const known = infos.filter((info) => info.low != null);
  const [low, high] = known.length
    ? [Math.min(...known.map((info) => info.low!)), Math.max(...known.map((info) => info.high!))]
    : [0, 1];
  if (column === "trip" && high <= MOST_TRIPS) {
    const categories = Array.from({ length: Math.ceil(high) }, (_, n) => String(n + 1));
    const turn = (trip: number) =>
      trip >= 1 ? Math.floor(trip - 1) % CATEGORY_COLOURS.length : CATEGORY_COLOURS.length;
    return { column, palette: [...CATEGORY_COLOURS, NO_VALUE], categories, colourOf: () => turn };
  }
  const shades = Array.from({ length: SHADES }, (_, n) => ramp[Math.round(((n + 0.5) / SHADES) * (ramp.length - 1))]);
  const shade = (value: number) =>
    Number.isNaN(value) ? SHADES : clamp(Math.floor(((value - low) / (high - low || 1)) * SHADES), 0, SHADES - 1);
  return { column, palette: [...shades, NO_VALUE], range: [low, high], colourOf: () => shade };
}
