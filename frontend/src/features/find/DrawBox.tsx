import { type PointerEvent, useState } from "react";

import type { Bounds } from "../../lib/geo";
import type { Pair } from "../../lib/projections";
import { extentOf, toLonLat, type Viewport } from "../../render/viewport";

const SMALLEST_PX = 4;

/** Covers the map until a box has been dragged out on it. */
export function DrawBox({ viewport, onDrawn }: { viewport: () => Viewport; onDrawn: (box: Bounds) => void }) {
  const [corners, setCorners] = useState<Pair[]>();
  const [left, top, right, bottom] = extentOf(corners ?? []);
  const at = ({ clientX, clientY, currentTarget }: PointerEvent): Pair => {
    const { x, y } = currentTarget.getBoundingClientRect();
    return [clientX - x, clientY - y];
  };
  return (
    <svg
      className="find-box"
      onPointerDown={(event) => {
        event.currentTarget.setPointerCapture(event.pointerId);
        setCorners([at(event)]);
      }}
      onPointerMove={(event) => corners && setCorners([corners[0], at(event)])}
      onPointerUp={() => {
        setCorners(undefined);
        if (Math.min(right - left, bottom - top) < SMALLEST_PX) return;
        onDrawn([...toLonLat(viewport(), left, bottom), ...toLonLat(viewport(), right, top)]);
      }}
    >
      {corners && <rect x={left} y={top} width={right - left} height={bottom - top} />}
    </svg>
  );
}
