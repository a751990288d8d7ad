import { useComputedColorScheme } from "@mantine/core";
import { type RefObject, useEffect, useEffectEvent, useMemo, useRef } from "react";

import { showError } from "../../api/queries";
import type { Hit } from "../../api/types";
import { useMapKeys } from "../../components/useMapKeys";
import { Stage } from "../../leaflet/stage";
import { type Bounds, union } from "../../lib/geo";
import { everyFrame } from "../../render/loop";
import { Renderer } from "../../render/renderer";
import type { Scene, ShapeSpec } from "../../render/scene";
import { boundsOf } from "../../render/viewport";
import { DrawBox } from "./DrawBox";
import { colourOf, useConditions } from "./search";

export function FindMap({ hits, stageRef }: { hits: Hit[]; stageRef: RefObject<Stage | undefined> }) {
  const holder = useRef<HTMLDivElement>(null);
  const dark = useComputedColorScheme() === "dark";
  const drawing = useConditions(({ area, box }) => area === "box" && !box);
  const box = useConditions(({ area, box }) => (area === "box" ? box : undefined));
  const scene = useMemo((): Scene => {
    const shapes = hits.map(({ points, bounds }, n) =>
      shape(points?.length ? { type: "MultiPoint", coordinates: points } : outline(bounds), colourOf(n)),
    );
    if (box) shapes.push(shape(outline(box), "#ffffff"));
    return { tracks: [], overlays: [], shapes, aligned: false, tail: 0, routes: false, land: true, dark };
  }, [hits, box, dark]);

  const draw = useEffectEvent((renderer: Renderer, { viewport }: Stage) =>
    renderer.draw(scene, viewport, { time: 0, speed: 0 }, 0),
  );
  const placed = useRef(Boolean(useConditions.getState().camera));
  useEffect(() => {
    const map = (stageRef.current = new Stage(holder.current!, true));
    const renderer = new Renderer(map.still, map.moving, showError);
    const { camera } = useConditions.getState();
    if (camera) map.look(camera);
    useConditions.setState({ visible: boundsOf(map.viewport) });
    map.on("moveend", () => useConditions.setState({ camera: map.camera, visible: boundsOf(map.viewport) }));
    const stop = everyFrame(() => draw(renderer, map));
    return () => {
      stop();
      map.remove();
    };
  }, [stageRef]);
  // The first results bring the map to them. After that only the user moves it.
  useEffect(() => {
    if (placed.current || !hits.length) return;
    placed.current = true;
    if (useConditions.getState().area === "anywhere") stageRef.current!.fit(union(hits.map(({ bounds }) => bounds))!);
  }, [hits, stageRef]);
  useMapKeys(stageRef);

  return (
    <div className="find-map">
      <div ref={holder} style={{ height: "100%" }} role="region" aria-label="Map" />
      {drawing && (
        <DrawBox viewport={() => stageRef.current!.viewport} onDrawn={(box) => useConditions.setState({ box })} />
      )}
    </div>
  );
}

const shape = (geometry: GeoJSON.Geometry, colour: string): ShapeSpec => ({
  title: "",
  names: [],
  features: [{ type: "Feature", geometry, properties: { name: "" } }],
  colourOf: () => colour,
});

const outline = ([west, south, east, north]: Bounds): GeoJSON.LineString => ({
  type: "LineString",
  coordinates: [[west, south], [east, south], [east, north], [west, north], [west, south]], // prettier-ignore
});
