import { Anchor, Button, Group, Text, Title } from "@mantine/core";
import { useHotkeys } from "@mantine/hooks";
import { IconArrowBackUp } from "@tabler/icons-react";
import { useMutation } from "@tanstack/react-query";
import { Link, useLocation } from "wouter";

import { startAnalysis } from "../../api/queries";
import { useCanEdit } from "../../api/roles";
import { toAddress } from "../../lib/address";
import { undo } from "./queries";
import { type Subject, useClock } from "./state";
import { changedSince } from "./tools";

interface Props {
  subject: Subject;
  staged: boolean;
  onStaged: (staged: boolean) => void;
}

export function Heading({ subject, staged, onStaged }: Props) {
  const { study, title, job, paths, stereo, cameras, corrections } = subject;
  const recording = cameras.at(0)?.recording;
  const canEdit = useCanEdit();
  const correcting = canEdit && recording && !staged;
  const [, go] = useLocation();
  const again = useMutation({
    mutationFn: () => startAnalysis(study, job!.name, job!.parameters),
    onSuccess: ({ id }) => go(`/results/${id}#${toAddress({ time: useClock.getState().time })}`),
  });
  const last = corrections.findLast(({ mine }) => mine);
  const undoing = useMutation({ mutationFn: (stroke: string) => undo(study, stroke) });
  const undoLast = () => correcting && last && !undoing.isPending && undoing.mutate(last.stroke);
  useHotkeys([["mod+Z", undoLast]]);
  const stale =
    job && recording && changedSince(corrections, job.created, job.output.tables?.edits_corrections?.rows ?? 0);
  return (
    <Group className="review-heading" px="sm" h={40} gap="xs" wrap="nowrap">
      <Title order={2} size="sm" flex="none" maw="40%" lineClamp={1}>
        {title}
      </Title>
      {stereo && (
        // Not radio buttons, which would take the arrow keys from the timeline.
        <Button.Group flex="none" aria-label="View">
          {[false, true].map((stages) => (
            <Button
              key={String(stages)}
              size="xs"
              variant={stages === staged ? "light" : "default"}
              aria-pressed={stages === staged}
              onClick={() => onStaged(stages)}
            >
              {stages ? "Stages" : "Cameras"}
            </Button>
          ))}
        </Button.Group>
      )}
      <Text size="sm" c="dimmed" truncate flex={1} role="status">
        {stale ? "The corrections have changed since this run." : job?.output.headline}
      </Text>
      {job && (
        <Anchor component={Link} size="sm" flex="none" href={`~/studies/${study}/analyses/results/${job.id}`}>
          Tables and figures
        </Anchor>
      )}
      {canEdit && paths && !staged && (
        <Button
          size="xs"
          flex="none"
          variant="default"
          component={Link}
          href={`~/studies/${study}/analyses/leadership#${toAddress({ paths })}`}
        >
          Who leads?
        </Button>
      )}
      {correcting && (
        <>
          <Button
            size="xs"
            flex="none"
            variant="default"
            leftSection={<IconArrowBackUp size={14} />}
            disabled={!last}
            onClick={undoLast}
          >
            Undo
          </Button>
          {job ? (
            <Button size="xs" flex="none" disabled={!stale} loading={again.isPending} onClick={() => again.mutate()}>
              Run with corrections
            </Button>
          ) : (
            <Button size="xs" flex="none" component={Link} href={`/#${toAddress(stereo ?? { videos: recording })}`}>
              Done
            </Button>
          )}
        </>
      )}
    </Group>
  );
}
