import { Anchor, Button, Group, Stack, Text, Title } from "@mantine/core";
import { useDisclosure } from "@mantine/hooks";
import { useMutation } from "@tanstack/react-query";
import { useState } from "react";
import { Link, useLocation } from "wouter";

import { startAnalysis, useDatasets } from "../../api/queries";
import { type Analysis, type Dataset, newestVersions } from "../../api/types";
import { AddDataButton } from "../../components/AddDataButton";
import { Control } from "../../components/Control";
import { Empty } from "../../components/Empty";
import { Prose } from "../../components/Prose";
import { fromHash } from "../../lib/address";
import { type Field, fieldsOf, optionsOf } from "../../lib/fields";
import { areRivals, kindsToUse, VIDEO_KINDS } from "../../lib/inputs";
import { openInputs } from "./fields";

const NEEDS: Partial<Record<Dataset["kind"], string>> = {
  grid: "a grid, such as wind or sea temperature",
  shapes: "a layer of areas or nests (GeoJSON, GeoPackage or a zipped shapefile)",
  recording: "videos",
  photos: "photographs of a chessboard",
  distances: "tape measurements",
  points: "2D points",
  rig: "a calibrated rig",
  paths: "flight paths",
};

export function AnalysisForm({ study, analysis }: { study: string; analysis: Analysis }) {
  const { data: datasets } = useDatasets(study);
  const fields = fieldsOf(analysis);
  const [changed, setChanged] = useState<Record<string, unknown>>(() => {
    const given = fromHash(location.hash);
    return Object.fromEntries(fields.flatMap(({ name }) => (name in given ? [[name, given[name] ?? null]] : [])));
  });
  const [expert, { toggle }] = useDisclosure(
    fields.some(({ name, expert, default: usual }) => expert && name in changed && !isEqual(changed[name], usual)),
  );
  const [, go] = useLocation();
  const run = useMutation({
    mutationFn: (values: object) => startAnalysis(study, analysis.name, values),
    onSuccess: (job) => go(`/results/${job.id}`),
  });
  if (!datasets) return null;
  const open = openInputs(fields);
  const used = kindsToUse(
    open.map(({ input }) => input!),
    datasets,
  );
  const displaced = (field: Field) => open.some(({ name, input }) => changed[name] && areRivals(input!, field.input!));
  const preselected = (field: Field) =>
    field.required || (open.includes(field) && used.includes(field.input!) && !displaced(field));
  const initials = fields.map((field) => [
    field.name,
    field.input && preselected(field) ? newest(field, datasets) : field.default,
  ]);
  const values: Record<string, unknown> = { ...Object.fromEntries(initials), ...changed };
  const absent = (field: Field) => field.input && !fitting(field, datasets).length;
  // With no required input, it needs its first one or something that stands in for that.
  const needed = fields.some(({ input, required }) => input && required)
    ? fields.filter((field) => field.required && absent(field)).slice(0, 1)
    : open.filter((field) => field === open[0] || areRivals(field.input!, open[0].input!));
  const change = (field: Field, value: unknown) => {
    const rivals = value && open.includes(field) ? open.filter(({ input }) => areRivals(input!, field.input!)) : [];
    setChanged({ ...changed, ...Object.fromEntries(rivals.map(({ name }) => [name, null])), [field.name]: value });
  };
  const maker = needed[0]?.made_by;
  if (maker && absent(needed[0])) {
    return (
      <Empty title={analysis.question} text="This needs a model that has learned from your tracks.">
        <Button component={Link} href={`/${maker}`}>
          Train one
        </Button>
      </Empty>
    );
  }
  if (needed.length && needed.every(absent)) {
    return (
      <Empty
        title={analysis.question}
        text={`This needs ${needed.map(({ input }) => NEEDS[input!] ?? input).join(" or ")}, and the study has none yet.`}
      >
        <AddDataButton />
      </Empty>
    );
  }
  const controls = (folded: boolean) =>
    fields
      .filter(
        (field) =>
          Boolean(field.expert && !open.includes(field)) === folded &&
          !(field.input && !choices(field, datasets, values)!.length),
      )
      .map((field) => (
        <Control
          key={field.name}
          field={field}
          data={choices(field, datasets, values)}
          value={values[field.name]}
          onChange={(value) => change(field, value)}
        />
      ));
  return (
    <form
      onSubmit={(event) => {
        event.preventDefault();
        run.mutate(values);
      }}
    >
      <Stack maw={560}>
        <div>
          <Title order={2} size="h3">
            {analysis.question}
          </Title>
          <Text c="dimmed">
            <Prose text={analysis.description} />
          </Text>
        </div>
        {controls(false)}
        {fields.some((field) => field.expert) && (
          <Anchor component="button" type="button" size="sm" ta="left" onClick={toggle} aria-expanded={expert}>
            {expert ? "Fewer options" : "More options"}
          </Anchor>
        )}
        {expert && controls(true)}
        <Group>
          <Button type="submit" loading={run.isPending}>
            Run
          </Button>
        </Group>
      </Stack>
    </form>
  );
}

const isEqual = (a: unknown, b: unknown) => JSON.stringify(a ?? null) === JSON.stringify(b ?? null);

const fitting = ({ input, made_by }: Field, datasets: Dataset[]) =>
  datasets.filter(({ kind, model }) => kind === input && model?.made_by === made_by);

/** An input starts with the newest version of the newest upload of its kind, or with all uploads if it takes several. */
function newest(field: Field, datasets: Dataset[]): unknown {
  const sets = fitting(field, datasets);
  return field.type === "array"
    ? sets.filter(({ job_id }) => !job_id).map(({ id }) => id)
    : (field.made_by || VIDEO_KINDS.includes(field.input!) ? sets : newestVersions(sets)).at(-1)?.id;
}

/** The values that a field can take, where they are known. Columns are those of the chosen tracks or sensors. */
function choices(field: Field, datasets: Dataset[], values: Record<string, unknown>) {
  if (field.input) return fitting(field, datasets).map(({ id, name }) => ({ value: id, label: name }));
  const { tracks } = datasets.find(({ id }) => id === values.tracks) ?? {};
  if (field.individuals) return tracks?.animals.map(({ individual }) => individual);
  if (!field.column) return optionsOf(field);
  const { sensors } = datasets.find(({ id }) => id === values.sensors) ?? {};
  if (field.column === "number") return (sensors ?? tracks)?.numeric_columns;
  const attributes = tracks?.animals.flatMap(({ attributes = {} }) => Object.keys(attributes)) ?? [];
  return [...new Set([...attributes, ...(tracks?.text_columns ?? [])])];
}
