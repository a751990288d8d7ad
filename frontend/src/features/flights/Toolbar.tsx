import { Button, Group, Switch, Text } from "@mantine/core";
import { useHotkeys } from "@mantine/hooks";
import { useMutation } from "@tanstack/react-query";

import { useCanEdit } from "../../api/roles";
import { count } from "../../lib/format";
import { correct } from "./corrections";
import { acceptTrail, follow, spotsUntil, stopFollowing } from "./following";
import { type Subject, type Trail, useClock, useReview } from "./state";
import { maskOf, type Tool } from "./tools";

/** Each tool's name, its key, and what to click first and next. */
const TOOLS: Record<Tool, [name: string, key: string, ...hints: string[]]> = {
  look: [
    "Look",
    "L",
    "Squares are detections, and rings are the 3D paths. Scroll to zoom. Click to see a point's line of sight in the other cameras.",
  ],
  split: ["Split", "S", "Click a path's ring in the first frame in which it is another animal's."],
  join: ["Join", "J", "Click the ring of the first path.", "Step to the path that continues it, and click its ring."],
  remove: ["Remove", "R", "Click the ring of a path that is no animal's."],
  add: ["Add point", "A", "Click the animal. Then click it in another camera, where it lies on the blue curve."],
  move: ["Move point", "M", "Click the square of a detection that is misplaced.", "Click where it belongs."],
  delete: ["Delete point", "D", "Click the square of a detection that is no animal."],
  follow: [
    "Follow",
    "F",
    "Click an animal that was missed, and watch it being followed. Do the same in a second camera.",
  ],
  mask: [
    "Mask",
    "K",
    "Click the corners of what to ignore in a camera, such as water or leaves.",
    "Click more corners, and then the first again.",
  ],
};
const BEFORE_A_RUN: Tool[] = ["look", "mask", "follow"];

export function Toolbar({ subject }: { subject: Subject }) {
  const { tool, begun, trail, stretch } = useReview();
  const canEdit = useCanEdit();
  const tools = !canEdit ? [] : subject.job ? (Object.keys(TOOLS) as Tool[]) : BEFORE_A_RUN;
  const unsaved = Boolean(trail?.spots.length);
  const choose = (tool: Tool) => unsaved || useReview.setState({ tool, begun: [], trail: undefined });
  const escape = () => (trail?.running ? stopFollowing() : choose(begun.length ? tool : "look"));
  useHotkeys([...tools.map((one): [string, () => void] => [TOOLS[one][1], () => choose(one)]), ["Escape", escape]]);
  const finish = useMutation({
    mutationFn: () => correct(subject, [maskOf(begun)]),
    onSuccess: () => useReview.setState({ begun: [] }),
  });
  const [, , ...hints] = TOOLS[tool];
  return (
    <div className="toolbar">
      <Group gap={4} role="group" aria-label="Tools">
        {tools.map((one) => (
          <Button
            key={one}
            size="compact-xs"
            variant={one === tool ? "filled" : "default"}
            aria-pressed={one === tool}
            aria-keyshortcuts={TOOLS[one][1]}
            title={`Key: ${TOOLS[one][1]}`}
            disabled={unsaved && one !== tool}
            onClick={() => choose(one)}
          >
            {TOOLS[one][0]}
          </Button>
        ))}
        <Switch
          size="xs"
          ml="auto"
          label="Contrast"
          checked={stretch}
          onChange={({ target }) => useReview.setState({ stretch: target.checked })}
        />
      </Group>
      <Group gap={6} wrap="nowrap" h={36}>
        {trail ? (
          <Following subject={subject} trail={trail} />
        ) : (
          <Text size="xs" c="dimmed" role="status">
            {tool === "look" && !subject.job ? "Scroll to zoom, and drag to move." : hints[Math.min(begun.length, 1)]}
          </Text>
        )}
        {tool === "mask" && begun.length > 2 && (
          <Button size="compact-xs" flex="none" loading={finish.isPending} onClick={() => finish.mutate()}>
            Finish the mask
          </Button>
        )}
      </Group>
    </div>
  );
}

function Following({ subject, trail }: { subject: Subject; trail: Trail }) {
  const points = useClock(({ time }) => spotsUntil(trail, time).length);
  const accept = useMutation({ mutationFn: () => acceptTrail(subject, trail) });
  const small = { size: "compact-xs", flex: "none", variant: "default" };
  return (
    <>
      <Text size="xs" role="status" flex={1}>
        {trail.running
          ? `Following in ${trail.camera.name}.`
          : (trail.lost ?? "If it went astray, step back and click the animal again.")}
      </Text>
      {trail.running && (
        <Button {...small} onClick={stopFollowing}>
          Stop
        </Button>
      )}
      {!trail.running && !trail.lost && trail.spots.length > 0 && (
        <Button {...small} onClick={() => void follow(subject, trail.camera)}>
          Go on
        </Button>
      )}
      <Button {...small} variant="filled" disabled={!points} loading={accept.isPending} onClick={() => accept.mutate()}>
        Accept {count(points, "point")}
      </Button>
      <Button {...small} onClick={() => useReview.setState({ trail: undefined })}>
        Discard
      </Button>
    </>
  );
}
