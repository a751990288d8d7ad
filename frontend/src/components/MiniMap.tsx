import { useComputedColorScheme } from "@mantine/core";
import { useQuery } from "@tanstack/react-query";
import { useEffect, useRef } from "react";

import { shapesQuery } from "../api/edits";
import { type Dataset, hasTracks } from "../api/types";
import { Stage } from "../leaflet/stage";
import { everyFrame } from "../render/loop";
import { Renderer } from "../render/renderer";
import { plainOverlay, plainShapes, plainTracks } from "../render/specs";

export const isMappable = ({ kind }: Dataset) => ["tracks", "grid", "shapes"].includes(kind);

/** A dataset at a glance: its whole tracks, or its first layer's first step. */
export function MiniMap({ study, dataset }: { study: string; dataset: Dataset }) {
  const holder = useRef<HTMLDivElement>(null);
  const dark = useComputedColorScheme() === "dark";
  const features = useQuery({ ...shapesQuery(study, dataset.id), enabled: Boolean(dataset.shapes) }).data;
  useEffect(() => {
    const stage = new Stage(holder.current!, false);
    const renderer = new Renderer(stage.still, stage.moving, () => undefined);
    const layers = dataset.layers?.slice(0, 1) ?? [];
    const bounds = (dataset.tracks ?? dataset.shapes ?? layers[0])?.bounds;
    if (bounds) stage.fit(bounds);
    const scene = {
      tracks: hasTracks(dataset) ? [plainTracks(study, dataset)] : [],
      overlays: layers.map((layer) => plainOverlay(study, dataset.id, layer)),
      shapes: features && [plainShapes(dataset, features)],
      aligned: false,
      tail: Infinity,
      routes: false,
      land: true,
      dark,
    };
    const clock = { time: Date.parse(dataset.tracks?.end ?? "1970") + 1, speed: 0 };
    const stop = everyFrame(() => renderer.draw(scene, stage.viewport, clock, 0));
    return () => {
      stop();
      stage.remove();
    };
  }, [study, dataset, dark, features]);
  return <div ref={holder} className="mini-map" role="img" aria-label={`Map of ${dataset.name}`} />;
}
