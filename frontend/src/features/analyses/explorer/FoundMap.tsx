import { ActionIcon, useComputedColorScheme } from "@mantine/core";
import { IconLasso } from "@tabler/icons-react";
import { useEffect, useEffectEvent, useRef, useState } from "react";

import { LassoLayer } from "../../../components/LassoLayer";
import { type Pointer, Stage } from "../../../leaflet/stage";
import type { Bounds } from "../../../lib/geo";
import { everyFrame } from "../../../render/loop";
import { Renderer } from "../../../render/renderer";
import { surface, toPixel, type Viewport } from "../../../render/viewport";
import { drawFound, type Shown } from "./drawFound";
import { caught, type Mark, nearest } from "./found";

interface Props {
  bounds: Bounds;
  shown: Shown;
  onChoose: (marks: Mark[]) => void;
}

export function FoundMap({ bounds, shown, onChoose }: Props) {
  const holder = useRef<HTMLDivElement>(null);
  const drawn = useRef<{ view: Viewport; shown: Shown }>(undefined);
  const dark = useComputedColorScheme() === "dark";
  const [lasso, setLasso] = useState(false);
  const pixel = ({ lon, lat }: Mark) => toPixel(drawn.current!.view, lon, lat);
  const onClick = useEffectEvent(({ x, y }: Pointer) => onChoose(nearest(shown.marks, pixel, [x, y])));
  const draw = useEffectEvent(({ viewport: view, moving }: Stage) => {
    if (drawn.current?.view === view && drawn.current.shown === shown) return;
    drawn.current = { view, shown };
    drawFound(surface(moving, view), view, shown);
  });
  useEffect(() => {
    const stage = new Stage(holder.current!, true);
    const renderer = new Renderer(stage.still, document.createElement("canvas"), () => undefined);
    const land = { tracks: [], overlays: [], aligned: false, tail: 0, routes: false, land: true, dark };
    stage.fit(bounds);
    stage.on("click", (pointer) => onClick(pointer));
    const stop = everyFrame(() => {
      renderer.draw(land, stage.viewport, { time: 0, speed: 0 }, 0);
      draw(stage);
    });
    return () => {
      stop();
      stage.remove();
    };
  }, [bounds, dark]);
  return (
    <div className="explorer-pane">
      <div ref={holder} className="found-map" role="group" aria-label="Map of the result" />
      {lasso && (
        <LassoLayer
          onDrawn={(outline) => {
            onChoose(caught(shown.marks, pixel, outline));
            setLasso(false);
          }}
        />
      )}
      {shown.choosing && shown.marks.length > 0 && (
        <ActionIcon
          className="lasso-button"
          variant={lasso ? "filled" : "default"}
          aria-label="Lasso on the map"
          title="Lasso on the map"
          aria-pressed={lasso}
          onClick={() => setLasso(!lasso)}
        >
          <IconLasso size={18} />
        </ActionIcon>
      )}
    </div>
  );
}
