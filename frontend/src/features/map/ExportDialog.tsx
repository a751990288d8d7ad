import {
  Alert,
  Button,
  Group,
  Modal,
  NativeSelect,
  NumberInput,
  Progress,
  SegmentedControl,
  Stack,
  Text,
  TextInput,
} from "@mantine/core";
import { useEffect, useRef, useState } from "react";

import { count, formatDuration } from "../../lib/format";
import type { Pair } from "../../lib/projections";
import { clamp } from "../../lib/search";
import type { Viewport } from "../../render/viewport";
import { useClock } from "./clock";
import { FPS, frameCount, recordMovie } from "./movie";
import { Picture, resized } from "./picture";
import { seasonAround } from "./timing";
import type { Model } from "./useModel";
import { useView } from "./view";

const [PNG, MP4] = ["Picture (PNG)", "Movie (MP4)"];
const LONGEST_S = 600;

function sizesFor({ width, height }: Viewport): Record<string, Pair> {
  const even = (side: number) => 2 * Math.ceil(side / 2); // H.264 has no odd sizes
  return {
    "As on screen": [even(width), even(height)],
    "Twice the screen": [2 * width, 2 * height],
    HD: [1280, 720],
    "Full HD": [1920, 1080],
    "4K": [3840, 2160],
  };
}

function save(blob: Blob, name: string) {
  const href = URL.createObjectURL(blob);
  Object.assign(document.createElement("a"), { href, download: name.replace(/[ :]/g, "-") }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

export function ExportDialog({ model, view, onClose }: { model: Model; view: Viewport; onClose: () => void }) {
  const { timing, clockText, scene } = model;
  const [kind, setKind] = useState(PNG);
  const [size, setSize] = useState("As on screen");
  const [from, to] = seasonAround(timing.busy, useClock.getState().time);
  const [ends, setEnds] = useState({ from: clockText.write(from), to: clockText.write(to) });
  const [seconds, setSeconds] = useState<number | string>(clamp(Math.round((to - from) / timing.rate), 1, 20));
  const [done, setDone] = useState<number>();
  const [failure, setFailure] = useState<string>();
  const running = useRef<AbortController>(undefined);
  useEffect(() => () => running.current?.abort(), []);

  const sizes = sizesFor(view);
  const take = { from: clockText.read(ends.from), to: clockText.read(ends.to), seconds: Number(seconds) };
  const unreadable = (time: number) => Number.isNaN(time) && `Give a time like ${clockText.write(timing.start)}`;
  const errors = {
    from: unreadable(take.from),
    to: unreadable(take.to) || (take.to <= take.from && "Give a time after the start"),
    seconds: !(take.seconds >= 1 && take.seconds <= LONGEST_S) && `Give 1 to ${LONGEST_S} seconds`,
  };
  const [movie, busy] = [kind === MP4, done !== undefined];
  const valid = !movie || !Object.values(errors).some(Boolean);

  const run = async () => {
    const { signal } = (running.current = new AbortController());
    setDone(0);
    setFailure(undefined);
    try {
      const picture = new Picture(model, resized(view, sizes[size]), movie && !!useView.getState().follow, signal);
      const time = movie ? take.from : useClock.getState().time;
      const blob = await (movie ? recordMovie(picture, take, setDone) : picture.draw(time).then(() => picture.png()));
      signal.throwIfAborted();
      save(blob, `wingtrace ${clockText.show(time)}.${movie ? "mp4" : "png"}`);
      onClose();
    } catch (error) {
      if (!signal.aborted) setFailure((error as Error).message);
      setDone(undefined);
    }
  };
  const end = (name: "from" | "to", label: string) => (
    <TextInput
      label={label}
      description={clockText.basis}
      value={ends[name]}
      error={errors[name]}
      disabled={busy}
      onChange={({ target }) => setEnds({ ...ends, [name]: target.value })}
    />
  );
  return (
    <Modal opened title="Export the map" onClose={onClose} closeOnClickOutside={!busy}>
      <Stack gap="sm">
        {timing.end > timing.start && (
          <SegmentedControl data={[PNG, MP4]} value={kind} disabled={busy} onChange={setKind} />
        )}
        {movie && (
          <Group grow align="start">
            {end("from", "From")}
            {end("to", "To")}
          </Group>
        )}
        <Group grow align="start">
          {movie && (
            <NumberInput
              label="Length (s)"
              allowDecimal={false}
              allowNegative={false}
              value={seconds}
              error={errors.seconds}
              disabled={busy}
              onChange={setSeconds}
            />
          )}
          <NativeSelect
            label="Size"
            data={Object.keys(sizes)}
            value={size}
            disabled={busy}
            onChange={({ target }) => setSize(target.value)}
          />
        </Group>
        <Text size="xs" c="dimmed">
          {sizes[size].join(" × ")} pixels.
          {movie &&
            valid &&
            ` ${count(frameCount(take), "frame")} at ${FPS} a second, from ${clockText.show(take.from)}. A second shows about ${formatDuration((take.to - take.from) / take.seconds)}.`}
          {!scene.land && " The coastline is drawn in place of the online base map."}
        </Text>
        {failure && (
          <Alert color="red" title="Nothing was saved">
            {failure}
          </Alert>
        )}
        {movie && done !== undefined && (
          <div>
            <Progress transitionDuration={0} aria-label="Frames recorded" value={(100 * done) / frameCount(take)} />
            <Text size="xs" mt={4}>
              Frame {done} of {frameCount(take)}
            </Text>
          </div>
        )}
        <Group justify="end">
          <Button variant="default" onClick={() => (busy ? running.current!.abort() : onClose())}>
            Cancel
          </Button>
          <Button loading={busy || !model.complete} disabled={!valid} onClick={run}>
            Export
          </Button>
        </Group>
      </Stack>
    </Modal>
  );
}
