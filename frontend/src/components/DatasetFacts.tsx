import { Anchor, List, Stack, Text } from "@mantine/core";
import { useDisclosure } from "@mantine/hooks";

import { datasetPath } from "../api/client";
import type { Dataset, GridInfo, TracksInfo } from "../api/types";
import type { Field } from "../lib/fields";
import { count, formatNumber, formatPeriod, formatPosition, formatTime } from "../lib/format";
import type { Bounds } from "../lib/geo";
import { Prose } from "./Prose";
import { PagedTable, RowsTable } from "./RowsTable";
import { VideoFacts } from "./VideoFacts";

/** What a dataset holds and everything that was noted while reading it. */
export function DatasetFacts({ study, dataset }: { study: string; dataset: Dataset }) {
  return (
    <Stack gap={4} miw={0} flex={1}>
      {dataset.tracks && <TrackFacts info={dataset.tracks} path={datasetPath(study, dataset.id)} />}
      {dataset.grid && <GridFacts info={dataset.grid} />}
      {dataset.sensors && <SensorFacts info={dataset.sensors} />}
      {dataset.animals && <AnimalFacts info={dataset.animals} />}
      {dataset.shapes && (
        <Text size="sm">
          {count(dataset.shapes.shapes, "shape")}: {dataset.shapes.names.join(", ")}
        </Text>
      )}
      {dataset.model && (
        <Text size="sm">
          <Prose text={dataset.model.about} />
        </Text>
      )}
      <VideoFacts dataset={dataset} />
      <Notes notes={dataset[dataset.kind]!.notes ?? []} />
    </Stack>
  );
}

export function Notes({ notes, fields }: { notes: string[]; fields?: Field[] }) {
  return (
    <List size="sm" className="notes" hidden={!notes.length}>
      {notes.map((note) => (
        <List.Item key={note}>
          <Prose text={note} fields={fields} />
        </List.Item>
      ))}
    </List>
  );
}

function Extent({ period, bounds }: { period: string; bounds: Bounds | null }) {
  return (
    <Text size="sm" c="dimmed">
      {period}
      <br />
      {bounds && `${formatPosition(bounds[0], bounds[1], 2)} to ${formatPosition(bounds[2], bounds[3], 2)}`}
    </Text>
  );
}

const tally = (counts: Record<string, number>) =>
  Object.entries(counts)
    .map(([reason, rows]) => `${reason} (${rows.toLocaleString("en")})`)
    .join("; ");

function TrackFacts({ info, path }: { info: TracksInfo; path: string }) {
  const [open, { toggle }] = useDisclosure();
  const rejected = info.rows - info.fixes;
  const names = info.animals.slice(0, 4).map((animal) => animal.individual);
  return (
    <>
      <Text size="sm">
        {count(info.fixes, "fix", "fixes")} of {count(info.individuals, "animal")}: {names.join(", ")}
        {info.animals.length > names.length && ", …"}
      </Text>
      <Extent period={info.start ? formatPeriod(info.start, info.end) : "No fix is in use."} bounds={info.bounds} />
      {tally(info.flagged) && <Text size="sm">Kept but left out of use: {tally(info.flagged)}.</Text>}
      {rejected > 0 && (
        <Text size="sm">
          {count(rejected, "row")} rejected: {tally(info.rejected)}.{" "}
          <Anchor component="button" inherit onClick={toggle}>
            {open ? "Hide them" : "Show them"}
          </Anchor>
        </Text>
      )}
      {open && (
        <PagedTable path={`${path}/tables/rejected`} columns={["line", "reason", "value", "file"]} rows={rejected} />
      )}
    </>
  );
}

function GridFacts({ info }: { info: GridInfo }) {
  const [first] = info.fields;
  return (
    <>
      {info.fields.map(({ variable, low, high }, n) => (
        <Text size="sm" key={n}>
          <b>{variable.name}</b>
          {variable.long_name && `, ${variable.long_name}`}: 98% of values from {formatNumber(low)} to{" "}
          {formatNumber(high)}
          {variable.units && variable.units !== "1" && ` (${variable.units})`}
          {variable.level && `, at ${variable.level}`}
        </Text>
      ))}
      <Extent
        period={`${formatPeriod(first.start, first.end)}, ${count(first.steps, "step")} of ${first.shape[1]} × ${first.shape[0]} cells`}
        bounds={first.bounds}
      />
    </>
  );
}

function SensorFacts({ info }: { info: NonNullable<Dataset["sensors"]> }) {
  return (
    <>
      <Text size="sm">
        {count(info.samples, "record")} of {[...info.numeric_columns, ...info.text_columns].join(", ")}, from{" "}
        {info.names.slice(0, 6).join(", ")}
        {info.names.length > 6 && ", …"}
        {info.rejected > 0 && `. ${count(info.rejected, "row")} rejected.`}
      </Text>
      <Extent period={formatPeriod(info.start, info.end)} bounds={null} />
    </>
  );
}

function AnimalFacts({ info: { deployments } }: { info: NonNullable<Dataset["animals"]> }) {
  const attributes = [...new Set(deployments.flatMap((row) => Object.keys(row.attributes ?? {})))];
  const rows = deployments
    .slice(0, 4)
    .map((row) => [
      row.individual,
      row.tag ?? null,
      ...[row.start, row.end].map((time) => (time ? formatTime(time, "minute") : null)),
      ...attributes.map((name) => row.attributes?.[name] ?? null),
    ]);
  return (
    <>
      <Text size="sm">{count(deployments.length, "row")} for the study&apos;s table of animals.</Text>
      <RowsTable columns={["animal", "tag", "on (UTC)", "off (UTC)", ...attributes]} rows={rows} />
    </>
  );
}
