import { Group, NativeSelect, Text } from "@mantine/core";
import { useEffect, useState } from "react";

import { queryClient } from "../../api/queries";
import { Transport } from "../../components/Transport";
import { everyFrame } from "../../render/loop";
import { stopFollowing } from "./following";
import { TIMES_S, timesQuery } from "./queries";
import { advance, seek, step, type Subject, toggle, useClock } from "./state";
import { fastest, formatSeconds, stepFrom, toOwn } from "./timing";

const RATES = ["0.05", "0.1", "0.25", "0.5", "1", "4", "20"].map((value) => ({ value, label: `${value}×` }));

export function Timeline({ subject: { study, cameras, overview } }: { subject: Subject }) {
  const direction = useClock((clock) => clock.direction);
  const [rate, setRate] = useState(cameras.length ? "0.25" : "1");
  useEffect(() => everyFrame((ms) => advance((Number(rate) * ms) / 1000)), [rate]);

  function stepFrames(steps: number) {
    stopFollowing();
    const { time } = useClock.getState();
    const camera = fastest(cameras, time);
    if (!camera || !Number.isFinite(steps))
      return step(steps * (cameras.length ? 1 / cameras[0].fps : overview!.step_s));
    const { queryKey } = timesQuery(study, camera, Math.floor(toOwn(camera, time) / TIMES_S));
    step(stepFrom(camera, queryClient.getQueryData(queryKey), time, steps) - time);
  }

  return (
    <Group className="review-timeline" px="sm" py={6} gap="sm" wrap="nowrap">
      <Transport
        direction={direction}
        toggle={(way) => {
          stopFollowing();
          toggle(way);
        }}
        step={stepFrames}
      />
      <NativeSelect
        size="xs"
        flex="none"
        aria-label="Rate"
        data={RATES}
        value={rate}
        onChange={({ target }) => setRate(target.value)}
      />
      <Scrubber overview={overview} />
    </Group>
  );
}

/** Its bars show how many animals fly. */
function Scrubber({ overview }: Pick<Subject, "overview">) {
  const { time, start, end } = useClock();
  const { activity = [], start_s = 0, end_s = 0 } = overview ?? {};
  const share = (moment: number) => (100 * (moment - start)) / (end - start || 1);
  const [left, width] = [`${share(start_s)}%`, `${share(end_s) - share(start_s)}%`];
  return (
    <>
      <div className="review-scrubber">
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
            stopFollowing();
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
