import { Group, NavLink, Tabs, Text } from "@mantine/core";
import { useQuery } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";

import { showError } from "../../api/queries";
import { useCanEdit } from "../../api/roles";
import type { JobDetail, StoredCorrection } from "../../api/types";
import { Notes } from "../../components/DatasetFacts";
import { Pending } from "../../components/Page";
import { RowButton } from "../../components/RowButton";
import { count, formatSeconds } from "../../lib/format";
import { pathColour, pathLabel } from "../../render/space";
import { stopFollowing } from "./following";
import { doubtsQuery, undo } from "./queries";
import { pauseAt, type Subject, useReview } from "./state";
import { toCommon } from "./timing";
import { strokesOf } from "./tools";

const MOST_STROKES = 200;

export function Lists({ subject }: { subject: Subject }) {
  const doubts = subject.job?.output.tables?.doubts;
  const notes = (subject.job?.output.summary?.notes ?? []) as string[];
  const strokes = strokesOf(subject.corrections);
  return (
    <Tabs defaultValue={doubts ? "doubts" : "corrections"} className="lists" styles={{ tab: { paddingInline: 10 } }}>
      <Tabs.List>
        {doubts && <Tabs.Tab value="doubts">Doubts ({doubts.rows.toLocaleString("en")})</Tabs.Tab>}
        {subject.cameras.length > 0 && <Tabs.Tab value="corrections">Corrections ({strokes.length})</Tabs.Tab>}
        {notes.length > 0 && <Tabs.Tab value="notes">Notes ({notes.length})</Tabs.Tab>}
      </Tabs.List>
      <Tabs.Panel value="notes" px="xs" tabIndex={0}>
        <Notes notes={notes} />
      </Tabs.Panel>
      <Tabs.Panel value="doubts">{doubts && <Doubts review={subject.review!} table={doubts} />}</Tabs.Panel>
      <Tabs.Panel value="corrections">
        {!strokes.length && <Remark>None yet. They belong to the recording, and every later run uses them.</Remark>}
        {strokes.slice(0, MOST_STROKES).map((stroke) => (
          <Stroke key={stroke[0].stroke} subject={subject} stroke={stroke} />
        ))}
        {strokes.length > MOST_STROKES && <Remark>These are the newest {MOST_STROKES}.</Remark>}
      </Tabs.Panel>
    </Tabs>
  );
}

const Remark = ({ children }: { children: ReactNode }) => (
  <Text size="sm" c="dimmed" p="sm">
    {children}
  </Text>
);

function Doubts({ review, table }: { review: string; table: NonNullable<JobDetail["output"]["tables"]>[string] }) {
  const { data, error } = useQuery(doubtsQuery(review));
  const [visited, setVisited] = useState<number>();
  if (!data) return <Pending error={error} />;
  if (!data.length)
    return <Remark>The tracker has no doubts. Play the recording to look for animals that it missed.</Remark>;
  return (
    <>
      {data.map(({ time_s, path, reason }, n) => (
        <NavLink
          key={n}
          component="button"
          py={4}
          variant="subtle"
          bg={n === visited ? "var(--mantine-primary-color-light)" : undefined}
          aria-current={n === visited}
          leftSection={<span className="path-dot" style={{ background: path === null ? "gray" : pathColour(path) }} />}
          label={formatSeconds(time_s) + (path === null ? "" : `, path ${pathLabel(path)}`)}
          description={reason}
          onClick={() => {
            setVisited(n);
            stopFollowing();
            pauseAt(time_s);
            useReview.setState(({ jumps }) => ({ selected: path ?? undefined, jumps: jumps + 1 }));
          }}
        />
      ))}
      {table.rows > data.length && <Remark>These are the {data.length} least certain. The result has them all.</Remark>}
    </>
  );
}

function Stroke({ subject, stroke }: { subject: Subject; stroke: StoredCorrection[] }) {
  const [{ action, camera: name, time_s = 0, stroke: id }] = stroke;
  const camera = subject.cameras.find((one) => one.name === name);
  const time = camera ? toCommon(camera, time_s) : time_s;
  const label = {
    add: `Added ${count(stroke.length, "point")}`,
    move: "Moved a point",
    delete: "Deleted a point",
    split: "Split a path",
    join: "Joined two paths",
    remove: "Removed a path",
    mask: "Masked an area",
  }[action];
  return (
    <Group gap={0} wrap="nowrap" pr="xs">
      <NavLink
        component="button"
        py={4}
        flex={1}
        label={label}
        description={action === "mask" ? name : `${name}, ${formatSeconds(time)}`}
        onClick={() => action !== "mask" && pauseAt(time)}
      />
      {useCanEdit() && (
        <RowButton of={label} onClick={() => void undo(subject.study, id).catch(showError)}>
          Undo
        </RowButton>
      )}
    </Group>
  );
}
