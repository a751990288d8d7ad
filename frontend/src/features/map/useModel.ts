import { useComputedColorScheme } from "@mantine/core";
import { useQueries } from "@tanstack/react-query";
import { useMemo } from "react";
import { useShallow } from "zustand/shallow";

import { api, data, ofDataset } from "../../api/client";
import { getTileJson } from "../../api/layers";
import {
  type ColourMap,
  type Dataset,
  hasTracks,
  type Label,
  newestVersions,
  type TracksDataset,
} from "../../api/types";
import { union } from "../../lib/geo";
import { MERCATOR, PROJECTIONS } from "../../lib/projections";
import { knownZone } from "../../lib/zones";
import { DRAWN_LAYERS } from "../../render/drawnLayers";
import type { AnimalSpec, Scene } from "../../render/scene";
import { plainTracks } from "../../render/specs";
import { FEW_FIXES } from "../../render/trackSource";
import { BASE_MAPS } from "./baseMaps";
import { clockText } from "./clockText";
import { colouring } from "./colouring";
import { mapLayers, overlayOf } from "./layers";
import { timingOf } from "./timing";
import { results, useMarks } from "./useMarks";
import { isOn, useView } from "./view";

export type Model = ReturnType<typeof useModel>;
export type Ramps = Record<ColourMap, string[]>;

export const columnsOf = ({ tracks }: TracksDataset) => [...tracks.numeric_columns, ...tracks.text_columns];

export const columnQuery = (study: string, { id: dataset, edits }: Dataset, name: string, labelled = "") => ({
  queryKey: ["column", dataset, edits, name, labelled],
  queryFn: () =>
    data(
      api.GET("/api/studies/{study_id}/datasets/{dataset_id}/column", {
        params: { ...ofDataset(study, dataset).params, query: { name } },
      }),
    ),
  staleTime: Infinity,
});

/** The study's data and the user's choices, worked out into what the map page shows. */
export function useModel(study: string, datasets: Dataset[], labels: Label[], ramps: Ramps) {
  const dark = useComputedColorScheme() === "dark";
  const view = useView(useShallow((view) => ({ ...view, camera: undefined })));
  const { aligned, rate, tail, interval, colourBy } = view;
  const projection = Object.entries(PROJECTIONS).find(([name]) => name === view.projection)?.[1] ?? MERCATOR;
  const base = view.base && !projection.pole ? BASE_MAPS[view.base] : undefined;
  const zone = knownZone(view.zone);
  const text = useMemo(() => clockText(Boolean(aligned), zone), [aligned, zone]);

  const allTracks = useMemo(() => datasets.filter(hasTracks), [datasets]);
  const shownIds = (view.tracks ? allTracks.filter(({ id }) => view.tracks!.includes(id)) : newestVersions(allTracks))
    .map(({ id }) => id)
    .join();
  const tracks = useMemo(() => allTracks.filter(({ id }) => shownIds.includes(id)), [allTracks, shownIds]);
  const layers = useMemo(() => mapLayers(datasets, view.layers, view.shown), [datasets, view.layers, view.shown]);
  const marks = useMarks(study, datasets, tracks, view);
  const visible = useMemo(() => layers.filter((layer) => layer.look.visible), [layers]);

  const tileJsons = useQueries({
    queries: visible.map(({ key, dataset, id }) => ({
      queryKey: ["tilejson", key],
      queryFn: () => getTileJson(study, dataset.id, id),
      staleTime: Infinity,
    })),
    combine: results,
  });
  const coloured = useMemo(
    () => tracks.filter((set) => colourBy && columnsOf(set).includes(colourBy)),
    [tracks, colourBy],
  );
  const labelled = colourBy === "label" ? `${labels.length} ${labels.at(-1)?.stroke}` : "";
  const infos = useQueries({
    queries: coloured.map((set) => columnQuery(study, set, colourBy!, labelled)),
    combine: results,
  });
  const colours = useMemo(
    () =>
      infos.length && infos.every((info) => info !== undefined)
        ? colouring(colourBy!, infos, ramps.viridis)
        : undefined,
    [colourBy, infos, ramps],
  );

  const timing = useMemo(() => {
    const hidden = new Set(view.hidden);
    const animals = tracks.flatMap((set) => set.tracks.animals);
    const shown = animals.filter((animal) => !hidden.has(animal.individual));
    const grids = visible
      .map(({ dataset, fields }) => dataset.grid!.fields[fields[0]])
      .flatMap(({ start, end }) => (start && end ? [[Date.parse(start), Date.parse(end)] as [number, number]] : []));
    return timingOf(shown.length ? shown : animals, grids, { aligned, rate, tail, interval });
  }, [tracks, visible, view.hidden, aligned, rate, tail, interval]);

  const specs = useMemo(() => {
    const hidden = new Set(view.hidden);
    return tracks.map((set, index) => {
      const plain = plainTracks(
        study,
        set,
        tracks.slice(0, index).reduce((sum, earlier) => sum + earlier.tracks.animals.length, 0),
      );
      const hide = (animal: AnimalSpec) => ({ ...animal, hidden: hidden.has(animal.name) });
      if (set.job_id && set.tracks.numeric_columns.includes("spread_m")) {
        return { ...plain, animals: plain.animals.map(hide), query: { column: "spread_m" }, rings: true };
      }
      const info = colours && infos[coloured.indexOf(set)];
      return {
        ...plain,
        query: {
          interval_s: interval && interval / 1000,
          gap_s: view.gap ? view.gap / 1000 : undefined,
          column: info && colours.column,
          labelled,
        },
        animals: plain.animals.map((animal) => ({
          ...hide(animal),
          colour: colours ? colours.palette.length - 1 : animal.colour,
        })),
        palette: colours?.palette ?? plain.palette,
        colourOf: info && colours.colourOf(info),
      };
    });
  }, [study, tracks, view.hidden, view.gap, interval, colours, coloured, infos, labelled]);

  const names = specs.flatMap((spec) => spec.animals).filter((animal) => !animal.hidden);
  const earliest = names.reduce((a, b) => (b.start < a.start ? b : a), names[0]);
  const selected = names.some(({ name }) => name === view.selected) ? view.selected : earliest?.name;
  const routes = view.routes ?? tracks.reduce((sum, set) => sum + set.tracks.fixes, 0) <= FEW_FIXES;
  const drawn = DRAWN_LAYERS.flatMap(({ key }) => (timing.busy.length && isOn(view, key) ? [key] : [])).join(" ");

  const scene = useMemo(
    (): Scene => ({
      tracks: specs,
      overlays: visible.flatMap((layer, n) =>
        tileJsons[n] ? [overlayOf(study, layer, tileJsons[n].steps, ramps[layer.look.colormap])] : [],
      ),
      aligned: Boolean(aligned),
      tail: timing.tail || Infinity,
      routes,
      selected,
      dark,
      drawn: DRAWN_LAYERS.filter(({ key }) => drawn.split(" ").includes(key)),
      land: !base,
      shapes: marks.shapes,
      flagged: marks.flagged,
    }),
    [study, specs, visible, tileJsons, ramps, aligned, timing.tail, routes, selected, dark, drawn, base, marks],
  );

  const boxes = tracks.flatMap((set) => (set.tracks.bounds ? [set.tracks.bounds] : []));
  const bounds = union(
    boxes.length ? boxes : [...visible, ...marks.visible.map(({ shapes }) => shapes!)].map((layer) => layer.bounds),
  );
  const complete =
    marks.complete && scene.overlays.length === visible.length && (!coloured.length || colours !== undefined);
  return {
    study,
    datasets,
    labels,
    marks,
    allTracks,
    tracks,
    layers,
    visible,
    colours,
    timing,
    scene,
    bounds,
    ramps,
    complete,
    projection,
    base,
    zone,
    clockText: text,
  };
}
