import { Anchor, NavLink, Paper, SimpleGrid, Stack, Text, Title } from "@mantine/core";
import { useDisclosure } from "@mantine/hooks";
import { Link } from "wouter";

import { useDatasets, useJobs } from "../../api/queries";
import { useCanEdit } from "../../api/roles";
import type { Analysis } from "../../api/types";
import { Prose } from "../../components/Prose";
import { formatTime } from "../../lib/format";
import { isAboutVideo } from "./fields";

const NEWEST = 3;

interface Props {
  study: string;
  analyses: Analysis[];
  named: (name: string) => Analysis | undefined;
}

/** The newest results, and the questions that can be asked. Those about video come first in a study without tracks. */
export function Catalogue({ study, analyses, named }: Props) {
  const jobs = useJobs(study).data?.filter((job) => job.kind === "analysis");
  const datasets = useDatasets(study).data;
  const canEdit = useCanEdit();
  const [all, { toggle }] = useDisclosure(!canEdit);
  if (!jobs || !datasets) return null;
  const filmed = datasets.length > 0 && !datasets.some(({ kind }) => kind === "tracks" || kind === "grid");
  const sections = [...new Set(analyses.map(({ section }) => section))]
    .map((title) => analyses.filter(({ section }) => section === title))
    .sort((a, b) => (filmed ? Number(b.some(isAboutVideo)) - Number(a.some(isAboutVideo)) : 0));
  return (
    <Stack gap="sm">
      {(jobs.length > 0 || !canEdit) && (
        <div>
          <Title order={2} size="h3">
            Results
          </Title>
          {!jobs.length && <Text c="dimmed">None yet. The editors of this study can run analyses.</Text>}
          {jobs.slice(0, all ? undefined : NEWEST).map((job) => (
            <NavLink
              key={job.id}
              component={Link}
              href={`/results/${job.id}`}
              label={named(job.name)?.question ?? job.name}
              description={
                <Prose text={job.state === "done" ? job.message : `${job.state}${job.message && ": "}${job.message}`} />
              }
              rightSection={<Text size="xs">{formatTime(job.created, "minute")} UTC</Text>}
              disableRightSectionRotation
            />
          ))}
          {jobs.length > NEWEST && (
            <Anchor component="button" size="sm" ml="sm" onClick={toggle} aria-expanded={all}>
              {all ? "Show the newest" : `Show all ${jobs.length}`}
            </Anchor>
          )}
        </div>
      )}
      {canEdit && (
        <Title order={2} size="h3">
          What do you want to know?
        </Title>
      )}
      {canEdit && sections.map((own) => <Questions key={own[0].section} analyses={own} />)}
    </Stack>
  );
}

function Questions({ analyses }: { analyses: Analysis[] }) {
  return (
    <section>
      <Title order={3} size="h5" mb={6}>
        {analyses[0].section}
      </Title>
      <SimpleGrid cols={{ base: 1, sm: 2, md: 3 }} spacing="sm" verticalSpacing="sm">
        {analyses.map(({ name, question, description }) => (
          <Paper key={name} withBorder p="sm" component={Link} href={`/${name}`} c="inherit">
            <Text fw={600}>{question}</Text>
            <Text size="sm" c="dimmed">
              <Prose text={description} />
            </Text>
          </Paper>
        ))}
      </SimpleGrid>
    </section>
  );
}
