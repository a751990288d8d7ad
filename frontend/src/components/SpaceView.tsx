import { ActionIcon, Text, useComputedColorScheme } from "@mantine/core";
import { useElementSize } from "@mantine/hooks";
import { IconFocusCentered } from "@tabler/icons-react";
import { useMemo, useState } from "react";

import type { Line } from "../api/types";
import { formatNumber } from "../lib/format";
import { boxAround, gridStep, type Orbit, orbitAround, projector, shifted, turned } from "../render/orbit";
import { drawSpace, pathColour, pickLine, upright, type World } from "../render/space";
import { Surface } from "./Surface";

interface Props {
  overview: World;
  lines: Line[];
  time: number;
  selected?: string;
  colourOf?: (path: string) => string;
  /** With nothing, for a click beside every path. */
  onPick: (picked?: { path: string; time: number }) => void;
}

/** Paths, cameras and the ground, from any side. */
export function SpaceView({ overview, lines: given, time, selected, colourOf = pathColour, onPick }: Props) {
  const { ref, ...size } = useElementSize();
  const dark = useComputedColorScheme() === "dark";
  const {
    cameras,
    low,
    high,
    lines,
    across,
    ahead,
    step_s: step,
  } = useMemo(() => upright(overview, given), [overview, given]);
  const box = boxAround([...(overview.paths || !cameras.length ? [low, high] : []), ...cameras.map((c) => c.position)]);
  const [moved, setMoved] = useState<Orbit>();
  const orbit = moved ?? orbitAround(...box, size);
  const move = (change: (from: Orbit) => Orbit) => setMoved((from) => change(from ?? orbit));
  const project = projector(orbit, size);
  return (
    <div className="space" ref={ref}>
      <Surface
        label="The paths in 3D"
        size={size}
        draw={(context) =>
          drawSpace(context, project, { lines, cameras, box, time, step, selected, dark, across, ahead, colourOf })
        }
        onDrag={(dx, dy, other) => move((from) => (other ? shifted(from, dx, dy, size) : turned(from, dx, dy)))}
        onZoom={(factor) => move((from) => ({ ...from, distance: from.distance / factor }))}
        onPick={(x, y) => onPick(pickLine(lines, project, x, y))}
      />
      <Text size="xs" c="dimmed">
        Squares of {formatNumber(gridStep(...box))} {overview.metric ? "m" : "(no scale)"}. Drag to turn, with Shift to
        move.
      </Text>
      {moved && (
        <ActionIcon
          variant="default"
          aria-label="Show everything"
          title="Show everything"
          onClick={() => setMoved(undefined)}
        >
          <IconFocusCentered size={16} />
        </ActionIcon>
      )}
    </div>
  );
}
