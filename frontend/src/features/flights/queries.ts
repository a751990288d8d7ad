import { queryOptions } from "@tanstack/react-query";

import { api, data, datasetPath, ofDataset, type Query, request, studyPath, withQuery } from "../../api/client";
import { queryClient } from "../../api/queries";
import type { Correction, Doubt, FrameTimes, Line, Overview, Sightings, StagedFrame } from "../../api/types";
import type { Pixel } from "../../lib/picture";
import type { Camera } from "./timing";

/** Long recordings are fetched in blocks of time, of these lengths. */
export const TIMES_S = 20;
export const SIGHTINGS_S = 2;

export const reviewOfResult = (study: string, job: string) => `${studyPath(study)}/jobs/${job}/review`;
export const reviewOfPaths = (study: string, dataset: string) => `${datasetPath(study, dataset)}/review`;

/** For what never changes. It is soon forgotten, so that playing an hour does not fill the memory. */
const fixed = <T>(url: string) =>
  queryOptions({
    queryKey: [url],
    queryFn: async ({ signal }) => (await (await request(url, { signal })).json()) as T,
    staleTime: Infinity,
    gcTime: 20_000,
    structuralSharing: false,
  });

const during = (block: number, length: number, margin = 0) => ({
  start: (block - margin) * length,
  end: (block + 1 + margin) * length,
});

export const overviewQuery = (review: string) => fixed<Overview>(review);
export const doubtsQuery = (review: string) => fixed<Doubt[]>(`${review}/doubts`);

export const linesQuery = (review: string, block: number, length: number) =>
  fixed<Line[]>(withQuery(`${review}/paths`, during(block, length, 1)));

export const sightingsQuery = (review: string, block: number) =>
  fixed<Record<string, Sightings>>(withQuery(`${review}/sightings`, during(block, SIGHTINGS_S)));

export const epipolarQuery = (review: string, camera: string, { u, v }: Pixel) =>
  fixed<Record<string, number[][][]>>(withQuery(`${review}/epipolar`, { camera, u, v }));

export const timesQuery = (study: string, { recording, stream: camera }: Camera, block: number) =>
  fixed<FrameTimes>(
    withQuery(`${datasetPath(study, recording)}/frame-times`, { camera, ...during(block, TIMES_S, 0.1) }),
  );

export const stagesQuery = (study: string, trial: Query) =>
  fixed<StagedFrame[]>(withQuery(`${studyPath(study)}/stages`, trial));

const CORRECTIONS = "/api/studies/{study_id}/datasets/{dataset_id}/corrections";

/** Polled, so that a colleague's appear. */
export const correctionsQuery = (study: string, recording: string) =>
  queryOptions({
    queryKey: ["study", study, "corrections", recording],
    queryFn: () => data(api.GET(CORRECTIONS, ofDataset(study, recording))),
    refetchInterval: 20_000,
  });

const refresh = (study: string) => queryClient.invalidateQueries({ queryKey: ["study", study, "corrections"] });

/** As one stroke. */
export async function store(study: string, recording: string, body: Correction[]) {
  await api.POST(CORRECTIONS, { ...ofDataset(study, recording), body });
  await refresh(study);
}

export async function undo(study_id: string, stroke: string) {
  await api.DELETE("/api/studies/{study_id}/corrections/{stroke}", { params: { path: { study_id, stroke } } });
  await refresh(study_id);
}
