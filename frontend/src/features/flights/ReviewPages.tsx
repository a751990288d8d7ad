import { Button, Container } from "@mantine/core";
import { useQuery } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import { Link } from "wouter";

import { useDatasets, useJob } from "../../api/queries";
import { isActive } from "../../api/types";
import { Empty } from "../../components/Empty";
import { JobProgress } from "../../components/JobProgress";
import { Page, Pending } from "../../components/Page";
import { fromHash } from "../../lib/address";
import { useCorrections } from "./corrections";
import { camerasOf, camerasOfResult, sourcesOf, STEREO, titleOf } from "./footage";
import { overviewQuery, reviewOfPaths, reviewOfResult } from "./queries";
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
  const sources = sourcesOf(job, datasets.data);
  const cameras = camerasOfResult(job, datasets.data);
  return (
    <Loaded
      study={study}
      title={titleOf(sources)}
      job={job}
      review={reviewOfResult(study, id)}
      paths={datasets.data.find(({ job_id, paths }) => paths && job_id === id)?.id}
      cameras={cameras}
      stereo={job.name === STEREO && cameras.length ? job.parameters : undefined}
    />
  );
}

/** A stereo pair's videos before a run. The address holds the parameters. */
export function PairReview({ study }: { study: string }) {
  const { data, error } = useDatasets(study);
  const [parameters] = useState(() => {
    const { left, right, calibration, method } = fromHash(location.hash);
    return { left, right, calibration, method };
  });
  if (!data)
    return (
      <Narrow>
        <Pending error={error} />
      </Narrow>
    );
  const sources = sourcesOf({ parameters }, data).filter(({ recording }) => recording);
  if (!sources.length)
    return <Nothing title="There are no such videos" text="They may be in the bin, from which they can be restored." />;
  return <Loaded study={study} title={titleOf(sources)} cameras={camerasOf(...sources)} stereo={parameters} />;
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
  if (dataset?.recording) return <Loaded study={study} title={dataset.name} cameras={camerasOf(dataset)} />;
  if (dataset?.paths)
    return <Loaded study={study} title={dataset.name} review={reviewOfPaths(study, id)} paths={id} cameras={[]} />;
  return (
    <Nothing
      title="There are no such paths or videos"
      text="They may be in the bin, from which they can be restored."
    />
  );
}

function Loaded(given: Omit<Subject, "overview" | "corrections">) {
  const overview = useQuery({ ...overviewQuery(given.review ?? ""), enabled: Boolean(given.review) });
  const corrections = useCorrections(given.study, given.cameras);
  if ((given.review && !overview.data) || !corrections.data)
    return (
      <Narrow>
        <Pending error={overview.error ?? corrections.error} />
      </Narrow>
    );
  const cameras = given.cameras.map((camera) => ({
    ...camera,
    clock: overview.data?.cameras.find(({ name }) => name === camera.name)?.clock,
  }));
  return <Review subject={{ ...given, overview: overview.data, cameras, corrections: corrections.data }} />;
}
