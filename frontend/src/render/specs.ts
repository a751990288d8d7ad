import { datasetPath } from "../api/client";
import type { Dataset, Layer, TracksDataset } from "../api/types";
import type { OverlaySpec, ShapeSpec, TrackSpec } from "./scene";

/** Okabe and Ito's colours and lighter ones of Paul Tol's, which colour-blind readers can tell apart. */
export const CATEGORY_COLOURS = [
  "#56b4e9",
  "#e69f00",
  "#2fd39a",
  "#f0e442",
  "#f08bc0",
  "#ff6f3c",
  "#b8a1ff",
  "#bbcc33",
  "#99ddff",
  "#ffaabb",
];

/** Every animal in its own colour. */
export function plainTracks(study: string, { id, tracks, edits }: TracksDataset, firstColour = 0): TrackSpec {
  return {
    path: datasetPath(study, id),
    version: edits,
    query: {},
    fixes: tracks.fixes,
    palette: CATEGORY_COLOURS,
    animals: tracks.animals.map((animal, n) => ({
      name: animal.individual,
      start: Date.parse(animal.start),
      end: Date.parse(animal.end),
      hidden: false,
      colour: (firstColour + n) % CATEGORY_COLOURS.length,
    })),
  };
}

/** A layer's first step, in its default colours. */
export function plainOverlay(study: string, dataset: string, layer: Layer): OverlaySpec {
  const path = `${datasetPath(study, dataset)}/layers/${layer.id}`;
  return {
    key: `${dataset}/${layer.id}`,
    path,
    steps: null,
    opacity: 1,
    atSea: layer.at_sea,
    colours: { draw: "colours" },
  };
}

/** A few names get a colour each, and many share one. Among groups, one's contours ("female 50%", "female 95%") count as one. */
export function plainShapes({ name: title }: Dataset, features: ShapeSpec["features"], firstColour = 0): ShapeSpec {
  const given = [...new Set(features.map(({ properties }) => properties.name))].sort();
  const group = (name: string) => name.replace(/ [\d.]+%$/, "");
  const family = new Set(given.map(group)).size > 1 ? group : String;
  const all = [...new Set(given.map(family))];
  const names = all.length > 1 && all.length <= 8 ? all : [];
  const index = (name: string) => (names.length ? names.indexOf(family(name)) : firstColour + 3);
  return { title, features, names, colourOf: (name) => CATEGORY_COLOURS[index(name) % CATEGORY_COLOURS.length] };
}
