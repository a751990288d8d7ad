import { useHotkeys } from "@mantine/hooks";
import type { RefObject } from "react";

import type { Stage } from "../leaflet/stage";

const PAN_PX = 120;

/** Shift and an arrow pans a map; plus and minus zoom it. */
export function useMapKeys(stage: RefObject<Stage | undefined>) {
  const pan = (x: number, y: number) => stage.current?.pan(x * PAN_PX, y * PAN_PX);
  useHotkeys([
    ["shift+ArrowLeft", () => pan(-1, 0)],
    ["shift+ArrowRight", () => pan(1, 0)],
    ["shift+ArrowUp", () => pan(0, -1)],
    ["shift+ArrowDown", () => pan(0, 1)],
    ["[plus]", () => stage.current?.zoomBy(0.5)],
    ["=", () => stage.current?.zoomBy(0.5)],
    ["-", () => stage.current?.zoomBy(-0.5)],
  ]);
}
