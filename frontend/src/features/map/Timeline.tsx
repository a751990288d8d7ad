import { ActionIcon, Group, NativeSelect, Popover, SegmentedControl, Select, Stack, Switch, Text } from "@mantine/core";
import { IconAdjustmentsHorizontal } from "@tabler/icons-react";
import { useEffect, useRef } from "react";

import { Transport } from "../../components/Transport";
import { formatDuration } from "../../lib/format";
import { weatherClock } from "../../render/renderer";
import { seek, step, toggle, useClock } from "./clock";
import { ForecastButton } from "./ForecastButton";
import { LabelDrag } from "./LabelDrag";
import { DURATIONS } from "./timing";
import type { Model } from "./useModel";
import { setView, useView } from "./view";

export function Timeline({ model }: { model: Model }) {
  const { timing } = model;
  const direction = useClock((clock) => clock.direction);
  return (
    <Group className="timeline" px="sm" py={6} gap="sm" wrap="nowrap">
      <Transport direction={direction} toggle={toggle} step={(steps) => step(steps * timing.step)} />
      <Durations aria-label="Rate" suffix="/s" value={timing.rate} onChange={(rate) => setView({ rate })} />
      <Scrubber model={model} />
      <ForecastButton model={model} />
      <PlaybackSettings model={model} />
    </Group>
  );
}

/** Written straight to the page, because it changes with every frame. */
function Scrubber({ model }: { model: Model }) {
  const { timing, clockText } = model;
  const shift = weatherClock(model.scene, { time: 0, speed: 0 })?.time ?? 0;
  const slider = useRef<HTMLInputElement>(null);
  const label = useRef<HTMLTimeElement>(null);
  const { start, end, busy } = timing;
  useEffect(() => {
    const show = ({ time }: { time: number }) => {
      slider.current!.valueAsNumber = time;
      label.current!.textContent = slider.current!.ariaValueText = clockText.show(time);
    };
    show(useClock.getState());
    return useClock.subscribe(show);
  }, [clockText, start, end]);
  const share = (time: number) => `${(100 * (time - start)) / (end - start)}%`;
  const stops = busy
    .slice(0, 200)
    .map(([from, to]) => `var(--idle) ${share(from)}, var(--busy) 0 calc(${share(to)} + 2px), var(--idle) 0`);
  return (
    <>
      <div className="scrubber-area">
        <input
          ref={slider}
          className="scrubber"
          type="range"
          aria-label="Time"
          min={start}
          max={end}
          step="any"
          style={{ backgroundImage: `linear-gradient(to right, ${stops.join()})` }}
          onInput={({ currentTarget: target }) => seek(Math.round(target.valueAsNumber / 1000) * 1000)}
        />
        <LabelDrag model={model} start={start + shift} end={end + shift} className="on-timeline" />
      </div>
      <Text component="time" ref={label} role="timer" size="sm" className="clock" data-place={clockText.place} />
    </>
  );
}

function PlaybackSettings({ model: { timing, scene, zone } }: { model: Model }) {
  const interval = useView((view) => view.interval);
  const gap = useView((view) => view.gap);
  return (
    <Popover position="top-end" width={260} shadow="md" trapFocus returnFocus>
      <Popover.Target>
        <ActionIcon variant="subtle" color="gray" aria-label="Playback settings" title="Playback settings">
          <IconAdjustmentsHorizontal size={18} />
        </ActionIcon>
      </Popover.Target>
      <Popover.Dropdown>
        <Stack gap="xs">
          <SegmentedControl
            size="xs"
            data={["One clock", "Align starts"]}
            value={scene.aligned ? "Align starts" : "One clock"}
            onChange={(value) => setView({ aligned: value === "Align starts" || undefined })}
          />
          <Select
            size="xs"
            label="Time zone"
            searchable
            allowDeselect={false}
            comboboxProps={{ withinPortal: false }}
            nothingFoundMessage="Try a large city nearby"
            data={[...new Set(["UTC", zone, ...Intl.supportedValuesOf("timeZone")])]}
            value={zone}
            onFocus={({ target }) => target.select()}
            onChange={(name) => setView({ zone: name && name !== "UTC" ? name : undefined })}
          />
          <Durations label="Tail" zero="Whole track" value={timing.tail} onChange={(tail) => setView({ tail })} />
          <Durations
            label="Sampling interval"
            description="Also the length of one step"
            zero="Every fix"
            value={interval ?? 0}
            onChange={(interval) => setView({ interval })}
          />
          <Durations
            label="Leave a gap after"
            zero="Four usual intervals"
            value={gap ?? 0}
            onChange={(gap) => setView({ gap })}
          />
          <Switch
            size="xs"
            label="Show whole routes faintly"
            checked={scene.routes}
            onChange={({ target }) => setView({ routes: target.checked })}
          />
        </Stack>
      </Popover.Dropdown>
    </Popover>
  );
}

interface DurationsProps {
  value: number;
  onChange: (ms: number) => void;
  /** The label of a first choice that stands for 0. */
  zero?: string;
  suffix?: string;
  label?: string;
  description?: string;
}

function Durations({ value, onChange, zero, suffix = "", ...labels }: DurationsProps) {
  const data = DURATIONS.map((ms) => ({ value: String(ms), label: formatDuration(ms) + suffix }));
  return (
    <NativeSelect
      size="xs"
      flex="none"
      {...labels}
      data={zero ? [{ value: "0", label: zero }, ...data] : data}
      value={String(value)}
      onChange={({ target }) => onChange(Number(target.value))}
    />
  );
}
