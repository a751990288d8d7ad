import { Container, NavLink, Stack, Text, Title } from "@mantine/core";
import { Link, Route, Switch } from "wouter";

import { useDatasets, useJobs } from "../../api/queries";
import { useCanEdit } from "../../api/roles";
import { isActive } from "../../api/types";
import { Empty } from "../../components/Empty";
import { Pending } from "../../components/Page";
import { count, formatTime } from "../../lib/format";
import { sourcesOf, STEREO, titleOf } from "./footage";
import { DatasetReview, PairReview, ResultReview } from "./ReviewPages";
import { Start } from "./Start";

export function FlightsPage({ study }: { study: string }) {
  return (
    <Switch>
      <Route path="/results/:id">{({ id }) => <ResultReview key={id} study={study} id={id} />}</Route>
      <Route path="/datasets/:id">{({ id }) => <DatasetReview key={id} study={study} id={id} />}</Route>
      <Route path="/pair">
        <PairReview study={study} />
      </Route>
      <Route>
        <Container size={980} py="md">
          <Home study={study} />
        </Container>
      </Route>
    </Switch>
  );
}

function Home({ study }: { study: string }) {
  const [{ data: datasets, error }, { data: jobs }] = [useDatasets(study), useJobs(study)];
  const canEdit = useCanEdit();
  if (!datasets || !jobs) return <Pending error={error} />;
  const runs = jobs.filter(({ name }) => name === "flights" || name === STEREO);
  const entries = [
    ...runs.map((job) => ({
      href: `/results/${job.id}`,
      label: titleOf(sourcesOf(job, datasets)),
      description: job.state === "done" ? job.message : isActive(job) ? "Under way" : job.message || job.state,
      created: job.created,
    })),
    ...datasets
      .filter(({ paths, job_id }) => paths && !runs.some(({ id }) => id === job_id))
      .map(({ id, name, paths, created }) => ({
        href: `/datasets/${id}`,
        label: name,
        description: count(paths!.paths, "path"),
        created,
      })),
  ].sort((a, b) => Date.parse(b.created) - Date.parse(a.created));
  if (!canEdit && !entries.length)
    return (
      <Empty title="No flights yet" text="They will appear here once an editor of this study has run its videos." />
    );
  return (
    <Stack>
      {entries.length > 0 && (
        <>
          <Title order={2} size="h3">
            Flights to review
          </Title>
          <div style={{ maxHeight: canEdit ? 280 : undefined, overflowY: "auto" }}>
            {entries.map(({ created, ...entry }) => (
              <NavLink
                key={entry.href}
                component={Link}
                {...entry}
                rightSection={<Text size="xs">{formatTime(created, "minute")} UTC</Text>}
                disableRightSectionRotation
              />
            ))}
          </div>
        </>
      )}
      {canEdit && <Start study={study} datasets={datasets} jobs={jobs} />}
    </Stack>
  );
}
