import { count, formatNumber, formatTime } from "../../lib/format";
import { formatInZone } from "../../lib/zones";
import type { DrawnLayer } from "../../render/drawnLayers";
import { TOP_TRAIL_PX } from "../../render/flow";
import type { Frame } from "../../render/frames";
import { FLAG_COLOUR } from "../../render/marks";
import type { Colouring } from "./colouring";
import type { MapLayer } from "./layers";
import type { Model } from "./useModel";

const MOST_CATEGORIES = 10;

/** What one legend says, on the page and in an export alike. */
export interface LegendEntry {
  key: string;
  title: string;
  ramp?: { colours: string[]; ticks: string[] };
  /** `trail` is the length in px of a sample of a particle's trail. */
  flow?: { text: string; trail?: number };
  swatches?: { colour: string; name: string }[];
  note?: string;
}

export function legendEntries(model: Model, frames: Record<string, Frame | null>): LegendEntry[] {
  const simulated = model.tracks.some(({ tracks }) =>
    tracks.animals.some((one) => one.attributes?.simulated === "yes"),
  );
  return [
    ...(simulated ? [{ key: "simulated", title: "Simulated tracks", note: "No animal made those so named." }] : []),
    ...model.visible.map((layer) => layerEntry(layer, frames[layer.key], model)),
    ...(model.colours ? [columnEntry(model.colours)] : []),
    ...model.marks.shapes.map(({ title, names, features, colourOf }, n) => ({
      key: `shapes ${n}`,
      title,
      swatches: (names.length
        ? names
        : [count(features.length, features[0]?.geometry.type === "Point" ? "place" : "outline")]
      ).map((name) => ({ name, colour: colourOf(name) })),
    })),
    ...(model.marks.flagged.length
      ? [{ key: "flagged", title: "Flagged fixes", swatches: [{ name: "Left out of use", colour: FLAG_COLOUR }] }]
      : []),
    ...model.scene.drawn!.map((layer) => drawnEntry(layer, model)),
  ];
}

/** The animals' own colours, which the page gives in the sidebar. It is left out where colours would repeat. */
export function animalEntries({ scene, colours }: Model): LegendEntry[] {
  const swatches = scene.tracks.flatMap(({ animals, palette }) =>
    animals.filter(({ hidden }) => !hidden).map(({ name, colour }) => ({ name, colour: palette[colour] })),
  );
  const distinct = new Set(swatches.map(({ colour }) => colour)).size === swatches.length;
  return !colours && swatches.length && distinct ? [{ key: "animals", title: "Animals", swatches }] : [];
}

function ramp(colours: string[], low: number, high: number, log = false) {
  const ticks = [low, log ? Math.sqrt(low * high) : (low + high) / 2, high].map((value) => formatNumber(value));
  return { colours, ticks };
}

function layerEntry(layer: MapLayer, frame: Frame | null | undefined, model: Model): LegendEntry {
  const { shade, draw, colormap, min, max, scale } = layer.look;
  const going = `to where it ${layer.kind === "wind" ? "blows" : "flows"}`;
  const flow =
    draw === "arrows"
      ? { text: `Arrows point ${going}` }
      : { text: `Trail at ${formatNumber(max)} ${layer.units}`, trail: TOP_TRAIL_PX };
  return {
    key: layer.key,
    title: layer.units && layer.units !== "1" ? `${layer.title} (${layer.units})` : layer.title,
    ramp: shade || draw === "arrows" ? ramp(model.ramps[colormap], min, max, scale === "log") : undefined,
    flow: layer.kind === "scalar" ? undefined : flow,
    note: [layer.level, describe(frame, layer, model)].filter(Boolean).join(", "),
  };
}

function describe(frame: Frame | null | undefined, layer: MapLayer, { scene, zone }: Model): string {
  if (!frame) return "No data at this time";
  if (frame.time === undefined) return frame.aggregate ? "Mean of the whole period" : "";
  const { steps, start, end } = layer.dataset.grid!.fields[layer.fields[0]];
  if (steps === 1 && start && end) return `${formatTime(start, "day")} to ${formatTime(Date.parse(end) - 1, "day")}`;
  const day = formatTime(frame.time, "day");
  const when = frame.aggregate
    ? `Mean of ${frame.aggregate === "day" ? day : day.slice(0, 7)} UTC`
    : formatInZone(frame.time, zone, "minute");
  if (layer.look.frozen !== undefined) return `${when}, frozen`;
  return scene.aligned && scene.selected ? `${when}, for ${scene.selected}` : when;
}

function columnEntry({ column, palette, range, categories = [] }: Colouring): LegendEntry {
  return {
    key: "tracks",
    title: `Tracks: ${column}`,
    ramp: range && ramp(palette.slice(0, -1), range[0], range[1]),
    swatches: categories.slice(0, MOST_CATEGORIES).map((name, n) => ({ colour: palette[n], name: name || "(empty)" })),
    note: categories.length > MOST_CATEGORIES ? "The colours repeat for the rest." : undefined,
  };
}

function drawnEntry({ key, title, swatches, overGrids }: DrawnLayer, { scene }: Model): LegendEntry {
  const notes = [scene.aligned && scene.selected && `For ${scene.selected}.`, scene.overlays.length > 0 && overGrids];
  return { key, title, swatches, note: notes.filter(Boolean).join(" ") };
}
