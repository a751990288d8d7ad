import { ActionIcon } from "@mantine/core";
import { IconDownload, IconFocusCentered } from "@tabler/icons-react";
import { useEffect, useEffectEvent, useRef, useState } from "react";

import { showError } from "../../api/queries";
import { useMapKeys } from "../../components/useMapKeys";
import { type Pointer, Stage } from "../../leaflet/stage";
import { everyFrame } from "../../render/loop";
import { Renderer } from "../../render/renderer";
import type { FlaggedFix } from "../../render/scene";
import type { Head } from "../../render/tracks";
import { toPixel, type Viewport } from "../../render/viewport";
import { advance, useClock, useShown } from "./clock";
import { ExportDialog } from "./ExportDialog";
import { FlagCard } from "./FlagCard";
import { Lasso } from "./Lasso";
import { type Hover, Readout } from "./Readout";
import type { Model } from "./useModel";
import { setView, useView } from "./view";

const REACH_PX = 14;

export function MapView({ model }: { model: Model }) {
  const holder = useRef<HTMLDivElement>(null);
  const stage = useRef<Stage>(undefined);
  const [hover, setHover] = useState<Hover>();
  const [exporting, setExporting] = useState<Viewport>();
  const [flag, setFlag] = useState<FlaggedFix>();
  const { base, projection } = model;

  const pick = useEffectEvent((view: Viewport, { x, y }: Pointer, head?: Head) => {
    const distance = ({ lon, lat }: FlaggedFix) =>
      Math.hypot(...toPixel(view, lon, lat).map((at, n) => at - [x, y][n]));
    const [fix] = model.marks.flagged
      .filter((fix) => distance(fix) < REACH_PX / 2)
      .sort((a, b) => distance(a) - distance(b));
    setFlag(fix);
    if (head && !fix) setView({ selected: head.animal.name });
  });

  const frame = useEffectEvent((stage: Stage, renderer: Renderer, elapsedMs: number) => {
    if (exporting) return; // the export has the processor to itself
    const { scene, timing } = model;
    advance((timing.rate * elapsedMs) / 1000);
    const { time, direction } = useClock.getState();
    const position = renderer.positionOf(scene, scene.selected, time);
    if (position && useView.getState().follow) stage.follow(position.lon, position.lat);
    const ready = renderer.draw(scene, stage.viewport, { time, speed: (direction * timing.rate) / 1000 }, elapsedMs);
    const busy = String(!(ready && model.complete));
    if (holder.current!.ariaBusy !== busy) holder.current!.ariaBusy = busy;
    const shown = { frames: renderer.frames(scene), position: position ?? (ready ? null : undefined) };
    for (const part of ["frames", "position"] as const) {
      if (JSON.stringify(shown[part]) !== JSON.stringify(useShown.getState()[part]))
        useShown.setState({ [part]: shown[part] });
    }
  });

  const project = useEffectEvent((stage: Stage) => stage.setProjection(projection));
  useEffect(() => {
    const map = (stage.current = new Stage(holder.current!, true));
    const renderer = new Renderer(map.still, map.moving, showError);
    const { camera } = useView.getState();
    project(map);
    if (camera) map.look(camera);
    const headAt = ({ x, y }: Pointer) => {
      const distance = (head: { x: number; y: number }) => Math.hypot(head.x - x, head.y - y);
      return renderer.heads.filter((head) => distance(head) < REACH_PX).sort((a, b) => distance(a) - distance(b))[0];
    };
    map.on("moveend", () => {
      const [lon, lat, zoom] = Object.values(map.camera).map((value: number) => Number(value.toFixed(5)));
      setView({ camera: { lon, lat, zoom } });
    });
    map.on("dragstart", () => setView({ follow: undefined }));
    map.on("mousemove", (pointer) => setHover({ pointer, head: headAt(pointer), width: map.viewport.width }));
    map.on("mouseout", () => setHover(undefined));
    map.on("click", (pointer) => pick(map.viewport, pointer, headAt(pointer)));
    const stop = everyFrame((elapsedMs) => frame(map, renderer, elapsedMs));
    return () => {
      stop();
      map.remove();
    };
  }, []);

  // New data, or a new projection, bring the map to the data. At the start, a link's own camera is left alone.
  const extent = `${projection.tiles} ${model.tracks.map(({ id }) => id).join() || model.bounds?.join()}`;
  const fitted = useRef(useView.getState().camera ? extent : undefined);
  const fit = () => model.bounds && stage.current?.fit(model.bounds);
  const fitNewData = useEffectEvent(fit);
  useEffect(() => {
    project(stage.current!);
    if (extent !== fitted.current) fitNewData();
    fitted.current = extent;
  }, [extent]);
  useEffect(() => stage.current?.setBaseMap(base), [base]);

  useMapKeys(stage);

  return (
    <>
      <div ref={holder} className="map" role="region" aria-label="Map" aria-busy />
      <Lasso model={model} viewport={() => stage.current!.viewport} />
      {flag && <FlagCard model={model} fix={flag} onClose={() => setFlag(undefined)} />}
      <ActionIcon
        className="map-fit"
        variant="default"
        size={34}
        aria-label="Fit the data"
        title="Fit the data"
        onClick={fit}
      >
        <IconFocusCentered size={18} />
      </ActionIcon>
      <ActionIcon
        className="map-export"
        variant="default"
        size={34}
        aria-label="Export the map"
        title="Export a picture or a movie"
        onClick={() => {
          useClock.setState({ direction: 0 });
          setExporting(stage.current!.viewport);
        }}
      >
        <IconDownload size={18} />
      </ActionIcon>
      {exporting && <ExportDialog model={model} view={exporting} onClose={() => setExporting(undefined)} />}
      {hover && <Readout model={model} hover={hover} />}
    </>
  );
}
