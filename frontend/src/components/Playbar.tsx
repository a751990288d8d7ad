import { Group, NativeSelect, Text } from "@mantine/core";
import { useEffect, useState } from "react";

import type { Overview } from "../api/types";
import type { Clock } from "../lib/clock";
import { formatSeconds } from "../lib/format";
import { everyFrame } from "../render/loop";
import { Transport } from "./Transport";

const RATES = ["0.05", "0.1", "0.25", "0.5", "1", "4", "20"].map((value) => ({ value, label: `${value}×` }));

interface Props {
  /** In seconds. */
  clock: Clock;
  firstRate: string;
  step: (steps: number) => void;
  /** Before the user plays or scrubs. */
  onMove?: () => void;
  overview?: Overview;
  className: string;
}

export function Playbar({ clock, firstRate, step, onMove, overview, className }: Props) {
  const { useClock, advance, toggle } = clock;
  const direction = useClock((now) => now.direction);
  const [rate, setRate] = useState(firstRate);
  useEffect(() => everyFrame((ms) => advance((Number(rate) * ms) / 1000)), [advance, rate]);
  return (
    <Group className={className} px="sm" py={6} gap="sm" wrap="nowrap">
      <Transport
        direction={direction}
        toggle={(way) => {
          onMove?.();
          toggle(way);
        }}
        step={step}
      />
      <NativeSelect
        size="xs"
        flex="none"
        aria-label="Rate"
        data={RATES}
        value={rate}
        onChange={({ target }) => setRate(target.value)}
      />
      <Scrubber clock={clock} onMove={onMove} overview={overview} />
    </Group>
  );
}

/** Its bars show how many animals fly. */
function Scrubber({ clock: { useClock, seek }, onMove, overview }: Pick<Props, "clock" | "onMove" | "overview">) {
  const { time, start, end } = useClock();
  const { activity = [], start_s = 0, end_s = 0 } = overview ?? {};
  const share = (moment: number) => (100 * (moment - start)) / (end - start || 1);
  const [left, width] = [`${share(start_s)}%`, `${share(end_s) - share(start_s)}%`];
  return (
    <>
      <div className="time-scrubber">
        <svg
          style={{ left, width }}
          viewBox={`0 0 ${activity.length} ${Math.max(2, ...activity)}`}
          preserveAspectRatio="none"
          aria-hidden
        >
          <path d={`M0 0${activity.map((paths) => `V${paths}h1`).join("")}V0`} />
        </svg>
        <input
          type="range"
          aria-label="Time"
          aria-valuetext={formatSeconds(time)}
          min={start}
          max={end}
          step="any"
          value={time}
          onChange={({ target }) => {
            onMove?.();
            seek(target.valueAsNumber);
          }}
        />
      </div>
      <Text component="time" role="timer" size="sm" className="rows">
        {formatSeconds(time)}
      </Text>
    </>
  );
}
