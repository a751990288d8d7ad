import { Alert, Badge, CloseButton, Group, NativeSelect, Paper, Stack, Text } from "@mantine/core";

import type { ImportRequest } from "../../api/types";
import { DatasetFacts } from "../../components/DatasetFacts";
import { isMappable, MiniMap } from "../../components/MiniMap";
import { Prose } from "../../components/Prose";
import { Thumbnail } from "../../components/VideoFacts";
import { GridSettings, TrackSettings } from "./Settings";
import { OtherSettings } from "./OtherSettings";
import { Question } from "./Question";
import type { Card } from "./useImports";

const KINDS = Object.entries({
  tracks: "tracks",
  grid: "a grid",
  sensors: "sensors",
  animals: "animals",
  shapes: "shapes",
  recording: "videos",
  photos: "pictures of a board",
  lenses: "lenses",
  distances: "tape measurements",
  points: "2D points",
  rig: "a rig",
  paths: "flight paths",
  model: "a model",
}).map(([value, name]) => ({ value, label: `Read as ${name}` }));

interface Props {
  study: string;
  card: Card;
  onChange: (change: Partial<ImportRequest>) => void;
  onRemove: () => void;
}

export function ImportCard({ study, card: { outcome, dataset, earlier }, onChange, onRemove }: Props) {
  const { kind, options = {} } = outcome.reading;
  const { tracks, grid } = dataset ?? earlier ?? {};
  const setOption = (option: string, value: string | null) => {
    const others = Object.entries(options).filter(([name]) => name !== option);
    onChange({ options: Object.fromEntries(value ? [...others, [option, value]] : others) });
  };
  return (
    <Paper withBorder p="sm" component="section" aria-label={outcome.name}>
      <Stack gap="xs">
        <Group gap="xs" wrap="nowrap">
          <Text fw={600} truncate>
            {outcome.name}
          </Text>
          {dataset?.tracks && (
            <Badge variant="light" flex="none" tt="none">
              {dataset.tracks.readings[0].format}
            </Badge>
          )}
          {kind && (
            <NativeSelect
              size="xs"
              ml="auto"
              flex="none"
              aria-label="Read as"
              data={KINDS}
              value={kind}
              onChange={({ target }) => onChange({ kind: target.value as typeof kind, options: {} })}
            />
          )}
          <CloseButton aria-label={`Leave out ${outcome.name}`} onClick={onRemove} ml={kind ? 0 : "auto"} />
        </Group>
        {outcome.problem && (
          <Alert color={outcome.problem.option ? "yellow" : "red"} p="sm" style={{ overflowWrap: "anywhere" }}>
            <Prose text={outcome.problem.message} />
            {outcome.problem.option && <Question problem={outcome.problem} onAnswer={setOption} />}
          </Alert>
        )}
        {dataset && (
          <Group align="start" wrap="nowrap">
            <DatasetFacts study={study} dataset={dataset} />
            {isMappable(dataset) && <MiniMap study={study} dataset={dataset} />}
            {dataset.recording && <Thumbnail study={study} dataset={dataset} />}
          </Group>
        )}
        {tracks && <TrackSettings readings={tracks.readings} options={options} onChange={setOption} />}
        {kind && (dataset ?? earlier) && !tracks && !grid && (
          <OtherSettings kind={kind} options={options} onChange={setOption} />
        )}
        {grid && <GridSettings info={grid} options={options} onChange={setOption} />}
      </Stack>
    </Paper>
  );
}
