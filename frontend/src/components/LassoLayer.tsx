import { type PointerEvent, useState } from "react";

import type { Pair } from "../lib/projections";

/** Covers its parent, and reports the outline that is drawn on it, in pixels. A click gives one of a point or two. */
export function LassoLayer({ onDrawn }: { onDrawn: (outline: Pair[]) => void }) {
  const [points, setPoints] = useState<Pair[]>([]);
  const at = ({ clientX, clientY, currentTarget }: PointerEvent): Pair => {
    const { left, top } = currentTarget.getBoundingClientRect();
    return [clientX - left, clientY - top];
  };
  return (
    <svg
      className="lasso"
      onPointerDown={(event) => {
        event.currentTarget.setPointerCapture(event.pointerId);
        setPoints([at(event)]);
      }}
      onPointerMove={(event) => points.length && setPoints([...points, at(event)])}
      onPointerUp={() => {
        if (points.length) onDrawn(points);
        setPoints([]);
      }}
    >
      <polygon points={points.join(" ")} />
    </svg>
  );
}
