import { Text } from "@mantine/core";
import { useElementSize } from "@mantine/hooks";
import { useQuery } from "@tanstack/react-query";
import { useEffect, useRef } from "react";
import uPlot from "uplot";

import { fetchColumns } from "../../api/arrow";
import type { TracksDataset } from "../../api/types";
import { addCursor, axisLook } from "../../components/plotParts";
import { formatNumber } from "../../lib/format";
import { lastAtMost } from "../../lib/search";
import { seek, useClock } from "./clock";
import type { PlotSource } from "./plotSources";
import { columnQuery, type Model } from "./useModel";

const [HEIGHT, AXIS] = [50, 22];
// Labels for ticks an hour, a day and a year apart, in 24-hour time and with the day before the month's name.
const TICKS: [number, Intl.DateTimeFormatOptions][] = [
  [365 * 86_400_000, { year: "numeric" }],
  [28 * 86_400_000, { month: "short", year: "numeric" }],
  [86_400_000, { day: "numeric", month: "short" }],
  [60_000, { day: "numeric", month: "short", hour: "2-digit", minute: "2-digit" }],
  [0, { timeStyle: "medium" }],
];

interface Props {
  model: Model;
  dataset: TracksDataset;
  animal: number;
  source: PlotSource;
  timeAxis: boolean;
}

export function Plot({ model: { study, scene, zone }, dataset, animal, source, timeAxis }: Props) {
  const { ref: sized, width } = useElementSize<HTMLDivElement>();
  const holder = useRef<HTMLDivElement>(null);
  const reading = useRef<HTMLParagraphElement>(null);
  const { title, column, url, isText, whole } = source;
  const { data: series } = useQuery({
    queryKey: [url],
    queryFn: () => fetchColumns<{ time: Float64Array; value: Float64Array }>(url),
    staleTime: Infinity,
    structuralSharing: false,
  });
  const categories = useQuery({ ...columnQuery(study, dataset, column), enabled: isText }).data?.categories;
  const { start, end } = dataset.tracks.animals[animal];
  const { aligned, dark } = scene;

  useEffect(() => {
    if (!series || !width) return;
    const [first, last] = [Date.parse(start), Date.parse(end)];
    const shift = aligned ? first : 0;
    const axis = axisLook(dark);
    const plot = new uPlot(
      {
        width,
        height: HEIGHT + (timeAxis ? AXIS : 0),
        ms: 1,
        tzDate: (time) => uPlot.tzDate(new Date(time), zone === "UTC" ? "Etc/UTC" : zone),
        padding: [6, 30, timeAxis ? 0 : 6, 0],
        legend: { show: false },
        cursor: { y: false, sync: { key: "dashboard" }, drag: { x: false, y: false }, points: { show: false } },
        scales: {
          x: { range: [first, Math.max(last, first + 1000)] },
          // Without values it would lose its axis, and no longer line up with the other plots.
          y: series.value.some(Number.isFinite) ? {} : { auto: false, range: [0, 1] },
        },
        axes: [
          {
            ...axis,
            size: timeAxis ? AXIS : 0,
            space: 110,
            gap: 4,
            values: (_, ticks, __, ___, apart) => {
              const parts = TICKS.find(([least]) => apart >= least)![1];
              const { format } = new Intl.DateTimeFormat("en-GB", { ...parts, timeZone: zone });
              return ticks.map((time) => (timeAxis ? format(time) : ""));
            },
          },
          {
            ...axis,
            size: 44,
            space: 14,
            values: (_, ticks) =>
              ticks.map((value) =>
                isText ? "" : Math.abs(value) >= 1e4 ? `${value / 1000}k` : formatNumber(value, 5),
              ),
          },
        ],
        series: [
          {},
          {
            stroke: dark ? "#3bc9db" : "#0b7285",
            width: 1.25,
            points: { size: 4 },
            paths: isText ? uPlot.paths.stepped!({ align: 1 }) : undefined,
          },
        ],
      },
      [series.time, Array.from(series.value, (value) => (Number.isNaN(value) ? null : value))],
      holder.current!,
    );
    const moveCursor = addCursor(plot, (time) => seek(Math.round(time / 1000) * 1000 - shift));
    const show = (clock: { time: number }) => {
      const time = clock.time + shift;
      const inside = time >= first && time <= last;
      moveCursor(inside ? (time - first) / (last - first || 1) : undefined);
      // The value at the last fix. A series that was thinned to its extremes cannot say it.
      const value =
        inside && whole && time <= series.time.at(-1)! ? series.value[lastAtMost(series.time, time + 0.25)] : NaN;
      const text = !Number.isFinite(value) ? "–" : isText ? (categories?.[value] ?? "") : formatNumber(value, 4);
      if (reading.current!.textContent !== text) reading.current!.textContent = text;
    };
    show(useClock.getState());
    const unsubscribe = useClock.subscribe(show);
    return () => {
      unsubscribe();
      plot.destroy();
    };
  }, [series, width, start, end, whole, aligned, dark, timeAxis, isText, categories, zone]);

  return (
    <div className="plot" style={{ height: HEIGHT + (timeAxis ? AXIS : 0) }} role="group" aria-label={column}>
      <div>
        <Text size="xs" c="dimmed" truncate title={title}>
          {column}
        </Text>
        <Text ref={reading} size="sm" fw={600} truncate />
        {timeAxis && (
          <Text fz={10} c="dimmed" className="plot-zone" truncate title={zone}>
            {zone}
          </Text>
        )}
      </div>
      <div ref={sized}>
        <div ref={holder} />
      </div>
    </div>
  );
}
