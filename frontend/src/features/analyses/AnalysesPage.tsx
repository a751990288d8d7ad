import { Container, NavLink, Paper, SimpleGrid, Stack, Text, Title } from "@mantine/core";
import { Link, Route, Switch } from "wouter";

import { useAnalyses, useJobs } from "../../api/queries";
import { useCanEdit } from "../../api/roles";
import type { Analysis } from "../../api/types";
import { formatTime } from "../../lib/format";
import { AnalysisForm } from "./AnalysisForm";
import { isAboutVideo } from "./fields";
import { ResultPage } from "./ResultPage";

export function AnalysesPage({ study }: { study: string }) {
  const { data: analyses } = useAnalyses();
  const jobs = useJobs(study).data?.filter((job) => job.kind === "analysis");
  const canEdit = useCanEdit();
  if (!analyses) return null;
  const named = (name: string) => analyses.find((analysis) => analysis.name === name);
  return (
    <Container size={980} py="md">
      <Switch>
        <Route path="/results/:id">{({ id }) => <ResultPage key={id} study={study} id={id} named={named} />}</Route>
        {canEdit &&
          analyses.map((analysis) => (
            <Route key={analysis.name} path={`/${analysis.name}`}>
              <AnalysisForm study={study} analysis={analysis} />
            </Route>
          ))}
        <Route>
          <Stack>
            {canEdit && (
              <>
                <Title order={2} size="h3">
                  What do you want to know?
                </Title>
                <Questions analyses={analyses.filter((one) => !isAboutVideo(one))} />
                <Title order={3} size="h4" mt="md">
                  From video
                </Title>
                <Questions analyses={analyses.filter(isAboutVideo)} />
              </>
            )}
            <Title order={canEdit ? 3 : 2} size={canEdit ? "h4" : "h3"} mt={canEdit ? "md" : 0}>
              Results
            </Title>
            {jobs?.length === 0 && (
              <Text c="dimmed">
                None yet. {canEdit ? "Pick a question above." : "The editors of this study can run analyses."}
              </Text>
            )}
            <div>
              {jobs?.map((job) => (
                <NavLink
                  key={job.id}
                  component={Link}
                  href={`/results/${job.id}`}
                  label={named(job.name)?.question ?? job.name}
                  description={job.state === "done" ? job.message : `${job.state}${job.message && ": "}${job.message}`}
                  rightSection={<Text size="xs">{formatTime(job.created, "minute")} UTC</Text>}
                  disableRightSectionRotation
                />
              ))}
            </div>
          </Stack>
        </Route>
      </Switch>
    </Container>
  );
}

function Questions({ analyses }: { analyses: Analysis[] }) {
  return (
    <SimpleGrid cols={{ base: 1, sm: 2, md: 3 }}>
      {analyses.map(({ name, question, description }) => (
        <Paper key={name} withBorder p="md" component={Link} href={`/${name}`} c="inherit">
          <Text fw={600}>{question}</Text>
          <Text size="sm" c="dimmed">
            {description}
          </Text>
        </Paper>
      ))}
    </SimpleGrid>
  );
}
