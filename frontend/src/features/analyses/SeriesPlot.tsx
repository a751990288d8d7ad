import { useComputedColorScheme } from "@mantine/core";
import { useElementSize } from "@mantine/hooks";
import { useEffect, useRef } from "react";
import uPlot from "uplot";

import { addCursor, axisLook } from "../../components/plotParts";
import { formatNumber, formatSeconds } from "../../lib/format";
import { clamp } from "../../lib/search";
import { clock, COLOURS, type Measure, MEASURES, quantiles, type Replayed, ROLES, seriesOf, type Span } from "./pair";

interface Props {
  replayed: Replayed;
  measure: Measure;
  span: Span;
  /** How much earlier to draw the rear animal's series. */
  shift: number;
}

/** The curvature of an animal that nearly stands still is huge, and would flatten the rest. */
function rangeOf(values: number[]): [number, number] {
  if (!values.length) return [0, 1];
  const [least, low, high, most] = quantiles(values, 0, 0.15, 0.85, 1);
  return uPlot.rangeNum(Math.max(least, 3 * low - 2 * high), Math.min(most, 3 * high - 2 * low), 0.1, true) as [
    number,
    number,
  ];
}

export function SeriesPlot({ replayed, measure, span, shift }: Props) {
  const { ref: sized, width, height } = useElementSize<HTMLDivElement>();
  const holder = useRef<HTMLDivElement>(null);
  const dark = useComputedColorScheme() === "dark";
  useEffect(() => {
    if (!width || !height) return;
    const [[from, to], axis] = [span, axisLook(dark)];
    const both = ROLES.map((role) => seriesOf(replayed, role, measure, span, role === "rear" ? shift : 0));
    const plot = new uPlot(
      {
        width,
        height,
        padding: [10, 20, 0, 0],
        legend: { show: false },
        cursor: { x: false, y: false, drag: { x: false, y: false }, points: { show: false } },
        scales: {
          x: { time: false, range: span },
          y: { range: rangeOf(both.flatMap(([, values]) => values.filter((value) => value !== null))) },
        },
        axes: [
          {
            ...axis,
            size: 26,
            space: 64,
            values: (_, ticks) => ticks.map((time) => formatSeconds(time).replace(/\.?0{1,3}$/, "")),
          },
          { ...axis, size: 50, values: (_, ticks) => ticks.map((value) => formatNumber(value, 4)) },
        ],
        series: [{}, ...ROLES.map((role) => ({ stroke: COLOURS[role], width: 1.75, points: { show: false } }))],
      },
      uPlot.join(both),
      holder.current!,
    );
    // Short of the page's end, or one drag would turn page after page.
    const moveCursor = addCursor(plot, (time) => clock.seek(clamp(time, from, to - (to - from) / 1000)));
    const show = ({ time }: { time: number }) => moveCursor(clamp((time - from) / (to - from), 0, 1));
    show(clock.useClock.getState());
    const unsubscribe = clock.useClock.subscribe(show);
    return () => {
      unsubscribe();
      plot.destroy();
    };
  }, [replayed, measure, span, shift, width, height, dark]);
  return (
    <div className="replay-plot" ref={sized} role="img" aria-label={`${MEASURES[measure]} of both animals`}>
      <div ref={holder} />
    </div>
  );
}
