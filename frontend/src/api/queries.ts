import { notifications } from "@mantine/notifications";
import { MutationCache, QueryCache, QueryClient, queryOptions, useMutation, useQuery } from "@tanstack/react-query";
import { useEffect } from "react";

import { api, ApiError, data, inStudy, request, studyPath, useSignedOut } from "./client";
import { isOutage, patiently, retryDelay } from "./patience";
import { isActive, type Job, type JobDetail } from "./types";

export function showError(error: Error) {
  if (useSignedOut.getState()) return;
  notifications.show({ id: error.message, color: "red", message: error.message, autoClose: 10_000 });
}

/** A refusal may mean that the person's role has changed, or that the study is no longer theirs to see. */
function noticeRefusal(error: Error) {
  if (error instanceof ApiError && [403, 404].includes(error.status)) void refreshStudies();
}

export const queryClient: QueryClient = new QueryClient({
  queryCache: new QueryCache({ onError: (error, { queryKey }) => queryKey[0] === "study" && noticeRefusal(error) }),
  mutationCache: new MutationCache({
    onError: (error, _given, _context, { meta }) => {
      noticeRefusal(error);
      if (!meta?.showsError) showError(error);
    },
  }),
  defaultOptions: {
    // The server is usually on this machine, so the browser's idea of being offline does not matter.
    queries: {
      networkMode: "always",
      staleTime: 2000,
      retry: (failures, error) => failures < 12 && isOutage(error), // for about 40 s
      retryDelay,
    },
    mutations: { networkMode: "always" },
  },
});

export const refreshStudies = () => queryClient.invalidateQueries({ queryKey: ["studies"] });
export const refreshStudy = (study: string) => queryClient.invalidateQueries({ queryKey: ["study", study] });

export const refreshDatasets = (study: string) =>
  queryClient.invalidateQueries({ queryKey: ["study", study, "datasets"] });

/** A mutation that runs whatever call it is given, and then refreshes what that may have changed. */
export const useChange = (refresh: () => Promise<unknown>) =>
  useMutation({ mutationFn: (call: () => Promise<unknown>) => call(), onSettled: refresh });

/** Polled, so that a study appears once it is shared. */
export const useStudies = () =>
  useQuery({
    queryKey: ["studies"],
    queryFn: () => data(api.GET("/api/studies")),
    refetchInterval: ({ state }) => (state.data?.length ? 30_000 : 3000),
  });

export const useAnalyses = () =>
  useQuery({ queryKey: ["analyses"], queryFn: () => data(api.GET("/api/analyses")), staleTime: Infinity });

export const useColourMaps = () =>
  useQuery({ queryKey: ["colormaps"], queryFn: () => data(api.GET("/api/colormaps")), staleTime: Infinity });

export const datasetsQuery = (study: string) =>
  queryOptions({
    queryKey: ["study", study, "datasets"],
    queryFn: () => data(api.GET("/api/studies/{study_id}/datasets", inStudy(study))),
  });

/** The datasets that have been added, without drafts. */
export const useDatasets = (study: string) => useQuery({ ...datasetsQuery(study), select: added });

const added = <T extends { draft: boolean }>(datasets: T[]) => datasets.filter((dataset) => !dataset.draft);

export const useJobs = (study: string) =>
  useQuery({
    queryKey: ["study", study, "jobs"],
    queryFn: () => data(api.GET("/api/studies/{study_id}/jobs", inStudy(study))),
    refetchInterval: (query) => (query.state.data?.some(isActive) ? 1000 : 5000),
  });

export const getJob = (study_id: string, job_id: string, wait_s = 0) =>
  data(api.GET("/api/studies/{study_id}/jobs/{job_id}", { params: { path: { study_id, job_id }, query: { wait_s } } }));

/** Polled until it has ended, and then the datasets that it made are fetched too. */
export function useJob(study: string, id: string) {
  const query = useQuery({
    queryKey: ["study", study, "job", id],
    // The server answers as soon as the job ends.
    queryFn: ({ queryKey }) => getJob(study, id, queryClient.getQueryData(queryKey) ? 1 : 0),
    refetchInterval: ({ state }) => (state.data && isActive(state.data) ? (state.error ? 1000 : 10) : false),
  });
  const done = query.data?.state === "done";
  useEffect(() => void (done && refreshDatasets(study)), [study, done]);
  return query;
}

export async function cancelJob(study_id: string, job_id: string) {
  await api.POST("/api/studies/{study_id}/jobs/{job_id}/cancel", { params: { path: { study_id, job_id } } });
  await refreshStudy(study_id);
}

interface Waiting {
  signal?: AbortSignal;
  onProgress?: (job: Job) => void;
  /** Called while the server does not answer. */
  onWait?: () => void;
}

/** Resolves when the job is done, and throws its message if it is not. */
export async function waitForJob(study: string, id: string, waiting: Waiting = {}): Promise<JobDetail> {
  for (;;) {
    const job = await patiently(() => getJob(study, id, 0.5), waiting);
    if (job.state === "done") return job;
    if (!isActive(job)) throw new Error(job.message || "The job was cancelled.");
    waiting.signal?.throwIfAborted();
    waiting.onProgress?.(job);
  }
}

export async function startAnalysis(study: string, name: string, parameters: object): Promise<Job> {
  const init = { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(parameters) };
  const job = (await (await request(`${studyPath(study)}/analyses/${name}`, init)).json()) as Job;
  void queryClient.invalidateQueries({ queryKey: ["study", study, "jobs"] });
  return job;
}
