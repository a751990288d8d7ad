import { ActionIcon, Alert, Button, Code, Group, Paper, SimpleGrid, Stack, Table, Text, Title } from "@mantine/core";
import { useDisclosure } from "@mantine/hooks";
import { IconTrash } from "@tabler/icons-react";
import { useMutation } from "@tanstack/react-query";
import { type ReactNode, useEffect } from "react";
import { Link, useLocation } from "wouter";

import { api, studyPath } from "../../api/client";
import { refreshStudy, startAnalysis, useDatasets, useJob } from "../../api/queries";
import { useCanEdit } from "../../api/roles";
import { useAccount } from "../../api/session";
import { type Analysis, type Dataset, isActive, type Job } from "../../api/types";
import { Confirm } from "../../components/Confirm";
import { CopyButton } from "../../components/Copy";
import { Notes } from "../../components/DatasetFacts";
import { Download } from "../../components/Download";
import { Figure, loadFigures } from "../../components/Figure";
import { JobProgress } from "../../components/JobProgress";
import { isMappable } from "../../components/MiniMap";
import { Prose } from "../../components/Prose";
import { PagedTable } from "../../components/RowsTable";
import { mapLink, toAddress } from "../../lib/address";
import { fieldsOf } from "../../lib/fields";
import { formatNumber } from "../../lib/format";
import { Explorer, EXPLORER_FILE } from "./explorer/Explorer";
import { notebookCode } from "./fields";
import { ModelUses } from "./ModelUses";
import { Replay } from "./Replay";

const EDITS = "The study's edits as this result used them. `wingtrace run` takes this table to repeat it.";

interface Props {
  study: string;
  id: string;
  named: (name: string) => Analysis | undefined;
}

export function ResultPage({ study, id, named }: Props) {
  const [, go] = useLocation();
  const { data: job, error, dataUpdatedAt } = useJob(study, id);
  const all = useDatasets(study).data;
  const again = useMutation({
    mutationFn: () => startAnalysis(study, job!.name, job!.parameters),
    onSuccess: (fresh) => go(`/results/${fresh.id}`),
  });
  const [deleting, deletion] = useDisclosure();
  const remove = useMutation({
    mutationFn: () =>
      api.DELETE("/api/studies/{study_id}/jobs/{job_id}", { params: { path: { study_id: study, job_id: id } } }),
    onSuccess: () => {
      go("/");
      return refreshStudy(study);
    },
  });
  useEffect(() => void loadFigures(), []);
  const canEdit = useCanEdit();
  const hasLogin = Boolean(useAccount().data?.login);
  if (!job) return error && <Alert color="red">{error.message}</Alert>;
  const {
    headline,
    figures = [],
    tables = {},
    datasets = {},
    files = [],
    plots = [],
    provenance,
    summary: { notes = [], ...summary } = {},
  } = job.output;
  const made = all?.filter(({ id }) => Object.values(datasets).includes(id)) ?? [];
  const code = notebookCode(study, job, hasLogin);
  const analysis = named(job.name);
  const fields = analysis && fieldsOf(analysis);
  return (
    <Stack>
      <Group>
        <Title order={2} size="h3" mr="auto">
          {analysis?.question ?? job.name}
        </Title>
        <Group gap="xs">
          {tables.paths && tables.cameras && (
            <Button component={Link} href={`~/studies/${study}/flights/results/${id}`}>
              Review the flights
            </Button>
          )}
          {canEdit && job.name === "calibrate-stereo" && made.length > 0 && (
            <Button component={Link} href={`~/studies/${study}/flights#${toAddress({ calibration: made[0].id })}`}>
              Find flights with it
            </Button>
          )}
          {made.some(isMappable) && (
            <Button component={Link} href={mapLink(study, viewOf(job, made, plots))}>
              Show on map
            </Button>
          )}
          {files
            .filter((name) => name !== EXPLORER_FILE)
            .map((name) => (
              <Button
                key={name}
                variant="default"
                component="a"
                href={`${studyPath(study)}/jobs/${id}/files/${name}`}
                download
              >
                {name === "model" ? "Download the model" : name}
              </Button>
            ))}
          {canEdit && !isActive(job) && analysis && (
            <Button
              variant={job.state === "failed" ? "filled" : "default"}
              component={Link}
              href={`/${job.name}#${toAddress(job.parameters)}`}
            >
              Change settings
            </Button>
          )}
          {canEdit && !isActive(job) && (
            <Button variant="default" onClick={() => again.mutate()}>
              Run again
            </Button>
          )}
          {canEdit && (
            <ActionIcon variant="subtle" color="gray" aria-label="Delete this result" onClick={deletion.open}>
              <IconTrash size={16} />
            </ActionIcon>
          )}
        </Group>
      </Group>
      <Confirm
        opened={deleting}
        onClose={deletion.close}
        onConfirm={() => remove.mutate()}
        title="Delete this result?"
        text="It goes to the bin, and can be restored until an owner removes it for good. The datasets that it made stay."
      />
      {isActive(job) && <JobProgress study={study} job={job} asOf={dataUpdatedAt} />}
      {job.state === "failed" && (
        <Alert color="red">
          <Prose text={job.message} fields={fields} />
        </Alert>
      )}
      {job.state === "cancelled" && <Alert color="gray">{job.message || "It was cancelled."}</Alert>}
      {headline && (
        <Text size="lg">
          <Prose text={headline} fields={fields} />
        </Text>
      )}
      {canEdit && made.map((one) => one.model && <ModelUses key={one.id} job={job} model={one.id} />)}
      {job.name === "leadership" && tables.series && <Replay study={study} job={job} />}
      {files.includes(EXPLORER_FILE) && <Explorer path={`${studyPath(study)}/jobs/${id}`} />}
      <Notes notes={notes as string[]} fields={fields} />
      <SimpleGrid cols={{ base: 1, sm: Math.min(2, figures.length) }}>
        {figures.map((spec, n) => (
          <Paper key={n} withBorder p="sm">
            <Figure spec={spec} />
          </Paper>
        ))}
      </SimpleGrid>
      {Object.entries(tables).map(([name, { rows, columns }]) => {
        const path = `${studyPath(study)}/jobs/${id}/tables/${name}`;
        return (
          rows > 0 && (
            <Section
              key={name}
              title={name}
              text={name.startsWith("edits_") ? EDITS : analysis?.tables[name]}
              action={<Download path={path} rows={rows} columns={columns} label="Download" />}
            >
              <PagedTable path={path} rows={rows} columns={columns} />
            </Section>
          )
        );
      })}
      {job.state === "done" && (
        <>
          <Section title="Summary">
            <Facts value={summary} />
          </Section>
          <Section title="Repeat it in a notebook" action={<CopyButton value={code} />}>
            <Code block tabIndex={0}>
              {code}
            </Code>
            <details>
              <Text component="summary" size="sm" c="dimmed">
                Version, parameters and input hashes
              </Text>
              <Facts value={provenance} />
            </details>
          </Section>
        </>
      )}
    </Stack>
  );
}

/** The view that shows what a job made, over the tracks that it was made from. */
function viewOf(job: Job, made: Dataset[], plots: string[]) {
  const ids = (...kinds: string[]) => made.filter(({ kind }) => kinds.includes(kind)).map(({ id }) => id);
  return {
    tracks: ids("tracks").length ? ids("tracks") : [job.parameters.tracks],
    shown: ids("grid", "shapes"),
    layers: {},
    ...(typeof job.parameters.at === "string" && { time: Date.parse(job.parameters.at), aligned: false }),
    flagged: job.name === "clean",
    routes: ids("grid").length ? false : null,
    colourBy: plots[0] ?? job.parameters.by ?? null,
    plots: plots.length ? ["speed_ms", ...plots] : null,
  };
}

function Section({
  title,
  text,
  action,
  children,
}: {
  title: string;
  text?: string;
  action?: ReactNode;
  children: ReactNode;
}) {
  return (
    <Stack gap={6} component="section" mt="xs">
      <Group justify="space-between">
        <Title order={3} size="h5">
          {title[0].toUpperCase() + title.slice(1).replaceAll("_", " ")}
        </Title>
        {action}
      </Group>
      {text && (
        <Text size="xs" c="dimmed">
          <Prose text={text} />
        </Text>
      )}
      {children}
    </Stack>
  );
}

const isRecord = (value: unknown): value is Record<string, unknown> =>
  typeof value === "object" && value !== null && !Array.isArray(value);

/** Nested values as a table of names and values; the innermost ones run along a line. */
function Facts({ value, depth = 0 }: { value: unknown; depth?: number }): ReactNode {
  if (!isRecord(value)) return typeof value === "number" ? formatNumber(value, 4) : String(value);
  const entries = Object.entries(value).filter(
    ([, one]) => one !== null && String(one) !== "" && !(isRecord(one) && !Object.keys(one).length),
  );
  if (depth > 1) return entries.map(([key, one]) => `${key.replaceAll("_", " ")}: ${String(one)}`).join(" · ");
  return (
    <Table fz="sm" verticalSpacing={1} horizontalSpacing={0} withRowBorders={false}>
      <Table.Tbody>
        {entries.map(([key, one]) => (
          <Table.Tr key={key} style={{ verticalAlign: "top" }}>
            <Table.Th fw={400} c="dimmed" pr="md" w={1} style={{ whiteSpace: "nowrap" }}>
              {depth ? key : key.replaceAll("_", " ")}
            </Table.Th>
            <Table.Td style={{ overflowWrap: "anywhere" }}>
              <Facts value={one} depth={depth + 1} />
            </Table.Td>
          </Table.Tr>
        ))}
      </Table.Tbody>
    </Table>
  );
}
