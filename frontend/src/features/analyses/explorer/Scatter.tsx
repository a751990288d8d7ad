import { useElementSize } from "@mantine/hooks";

import { LassoLayer } from "../../../components/LassoLayer";
import type { Pair } from "../../../lib/projections";
import { extentOf } from "../../../render/viewport";
import { caught, type Flat, type View } from "./found";

interface Props<Item> {
  items: Item[];
  chosen: Item[];
  view: View;
  label: string;
  colourOf: (item: Item) => string;
  onChoose: (items: Item[]) => void;
}

const MARGIN_PX = 14;

/** Vectors laid flat. The axes mean nothing, so none is drawn. */
export function Scatter<Item extends Flat>({ items, chosen, view, label, colourOf, onChoose }: Props<Item>) {
  const { ref, width, height } = useElementSize();
  const shown = items.filter((item) => item[`${view}_x`] != null);
  const flat = (item: Item): Pair => [item[`${view}_x`]!, item[`${view}_y`]!];
  const [left, bottom, right, top] = extentOf(shown.map(flat));
  const pixel = (item: Item): Pair => [
    MARGIN_PX + ((flat(item)[0] - left) / (right - left || 1)) * (width - 2 * MARGIN_PX),
    MARGIN_PX + ((top - flat(item)[1]) / (top - bottom || 1)) * (height - 2 * MARGIN_PX),
  ];
  const lit = new Set(chosen);
  return (
    <div ref={ref} className="explorer-pane scatter">
      <svg role="img" aria-label={label} width={width} height={height}>
        {shown.map((item, n) => (
          <circle
            key={n}
            cx={pixel(item)[0]}
            cy={pixel(item)[1]}
            r={lit.has(item) || shown.length < 1000 ? 4 : 2.5}
            fill={colourOf(item)}
            stroke={lit.has(item) ? "currentColor" : "#0b132055"}
            opacity={lit.size && !lit.has(item) ? 0.25 : 0.9}
          />
        ))}
      </svg>
      <LassoLayer onDrawn={(outline) => onChoose(caught(shown, pixel, outline))} />
    </div>
  );
}
