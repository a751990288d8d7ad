import { ActionIcon, Anchor, ColorSwatch, Group, Paper, Text } from "@mantine/core";
import { IconFocusCentered } from "@tabler/icons-react";
import { Link } from "wouter";

import type { Hit } from "../../api/types";
import { mapLink } from "../../lib/address";
import { count, formatPeriod } from "../../lib/format";

const NAMED = 6;

/** Tracks open on the map at their first matching fix. Grids and shapes open at their card on the Data page. */
const linkTo = ({ kind, study_id, dataset_id, start }: Hit) =>
  kind === "tracks"
    ? mapLink(study_id, { tracks: [dataset_id], time: Date.parse(start!) })
    : `~/studies/${study_id}/data#${dataset_id}`;

export function HitCard({ hit, colour, onZoom }: { hit: Hit; colour: string; onZoom: () => void }) {
  const { animals = [], species = [], fixes = 0 } = hit;
  return (
    <Paper component="article" withBorder p="xs" aria-label={hit.dataset} style={{ overflowWrap: "anywhere" }}>
      <Group gap="xs" wrap="nowrap">
        <ColorSwatch color={colour} size={12} />
        <Anchor
          component={Link}
          href={linkTo(hit)}
          size="sm"
          fw={600}
          flex={1}
          c="var(--mantine-color-text)"
          underline="always"
        >
          {hit.dataset}
        </Anchor>
        <ActionIcon size="sm" variant="subtle" color="gray" aria-label={`Zoom to ${hit.dataset}`} onClick={onZoom}>
          <IconFocusCentered size={16} />
        </ActionIcon>
      </Group>
      <Text size="xs">
        {{ tracks: "Tracks", grid: "A grid" }[hit.kind] ?? "Shapes"} in {hit.study}
      </Text>
      {fixes > 0 && (
        <Text size="xs">
          {count(fixes, "fix", "fixes")} of {count(animals.length, "animal")}: {animals.slice(0, NAMED).join(", ")}
          {animals.length > NAMED && ", …"}
        </Text>
      )}
      {species.length > 0 && (
        <Text size="xs" fs="italic">
          {species.join(", ")}
        </Text>
      )}
      <Text size="xs" c="dimmed">
        {formatPeriod(hit.start, hit.end)}
      </Text>
    </Paper>
  );
}
