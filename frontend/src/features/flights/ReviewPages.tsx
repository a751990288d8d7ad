import { Button, Container } from "@mantine/core";
import { useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { Link } from "wouter";

import { useDatasets, useJob } from "../../api/queries";
import { type Dataset, isActive } from "../../api/types";
import { Empty } from "../../components/Empty";
import { JobProgress } from "../../components/JobProgress";
import { Page, Pending } from "../../components/Page";
import { correctionsQuery, overviewQuery, reviewOfPaths, reviewOfResult } from "./queries";
import { Review } from "./Review";
import type { Subject } from "./state";

interface Props {
  study: string;
  id: string;
}

const Narrow = ({ children }: { children: ReactNode }) => (
  <Container size={560} py="xl">
    {children}
  </Container>
);

const Nothing = (props: { title: string; text: string }) => (
  <Empty {...props}>
    <Button component={Link} href="/">
      Back to Flights
    </Button>
  </Empty>
);

export function ResultReview({ study, id }: Props) {
  const { data: job, error, dataUpdatedAt } = useJob(study, id);
  const datasets = useDatasets(study);
  if (!job || !datasets.data)
    return (
      <Narrow>
        <Pending error={error ?? datasets.error} />
      </Narrow>
    );
  if (isActive(job))
    return (
      <Page
        size={560}
        title="Finding the flights"
        text="The paths open here when they are ready. The run goes on if you leave."
      >
        <JobProgress study={study} job={job} asOf={dataUpdatedAt} />
      </Page>
    );
  if (job.state !== "done") return <Nothing title="This run gave no paths" text={job.message || "It was cancelled."} />;
  const named = (key: string) => datasets.data.find((dataset) => dataset.id === job.parameters[key]);
  const title = (named("videos") ?? named("detections"))?.name ?? "Flights";
  return <Loaded study={study} title={title} job={job} review={reviewOfResult(study, id)} videos={named("videos")} />;
}

/** Paths without their videos, or videos that have no paths yet. */
export function DatasetReview({ study, id }: Props) {
  const { data, error } = useDatasets(study);
  const dataset = data?.find((one) => one.id === id);
  if (!data)
    return (
      <Narrow>
        <Pending error={error} />
      </Narrow>
    );
  if (dataset?.recording) return <Loaded study={study} title={dataset.name} videos={dataset} />;
  if (dataset?.paths) return <Loaded study={study} title={dataset.name} review={reviewOfPaths(study, id)} />;
  return (
    <Nothing
      title="There are no such paths or videos"
      text="They may be in the bin, from which they can be restored."
    />
  );
}

function Loaded({ videos, ...given }: Pick<Subject, "study" | "title" | "job" | "review"> & { videos?: Dataset }) {
  const overview = useQuery({ ...overviewQuery(given.review ?? ""), enabled: Boolean(given.review) });
  const corrections = useQuery({ ...correctionsQuery(given.study, videos?.id ?? ""), enabled: Boolean(videos) });
  if ((given.review && !overview.data) || (videos && !corrections.data))
    return (
      <Narrow>
        <Pending error={overview.error ?? corrections.error} />
      </Narrow>
    );
  const cameras = (videos?.recording?.cameras ?? []).map((footage) => ({
    ...footage,
    clock: overview.data?.cameras.find(({ name }) => name === footage.name)?.clock,
  }));
  return (
    <Review
      subject={{
        ...given,
        overview: overview.data,
        recording: videos?.id,
        cameras,
        corrections: corrections.data ?? [],
      }}
    />
  );
}
