import createClient from "openapi-fetch";
import { create } from "zustand";

import { ROOT, rooted } from "../lib/address";
import type { paths } from "./schema";

const OUTAGES = [0, 502, 503, 504];

export class ApiError extends Error {
  constructor(
    message: string,
    readonly status: number,
  ) {
    super(message);
  }

  /** Whether the server, or its database, is away and may come back. */
  get outage() {
    return OUTAGES.includes(this.status);
  }
}

/** True from the first answer that says that nobody is signed in. */
export const useSignedOut = create(() => false);

/** The error for a failed request, with the server's own explanation where it gave one. Status 0 is no answer. */
export function failure(status: number, body = ""): ApiError {
  if (status === 401) useSignedOut.setState(true);
  return new ApiError(detailOf(body) ?? guessCause(status), status);
}

function detailOf(body: string): string | undefined {
  try {
    return (JSON.parse(body) as { detail?: string }).detail;
  } catch {
    return undefined;
  }
}

function guessCause(status: number): string {
  if (OUTAGES.includes(status)) return "The server does not answer. Check that it is running.";
  if (status === 413)
    return "The server or its proxy refused a request as too large. An admin can raise the proxy's limit.";
  return `The server failed (${status}). Its log says why.`;
}

/** `fetch` that throws a `failure`. */
export async function request(input: Request | string, init?: RequestInit): Promise<Response> {
  const response = await fetch(input, init).catch((error: Error) => {
    throw error.name === "AbortError" ? error : failure(0);
  });
  if (response.ok) return response;
  throw failure(response.status, await response.text().catch(() => ""));
}

export const api = createClient<paths>({ baseUrl: ROOT, fetch: request });

export const data = async <T>(call: Promise<{ data?: T }>) => (await call).data as T;

export const inStudy = (study_id: string) => ({ params: { path: { study_id } } });
export const ofDataset = (study_id: string, dataset_id: string) => ({ params: { path: { study_id, dataset_id } } });

export const studyPath = (study: string) => rooted(`/api/studies/${study}`);
export const datasetPath = (study: string, dataset: string) => `${studyPath(study)}/datasets/${dataset}`;

export type Query = Record<string, string | number | boolean | null | undefined>;

export const framePath = (study: string, recording: string, query: Query) =>
  withQuery(`${datasetPath(study, recording)}/frame.jpg`, query);

export function withQuery(path: string, query: Query): string {
  const given = Object.entries(query).filter(([, value]) => value != null);
  return `${path}?${new URLSearchParams(given.map(([key, value]) => [key, String(value)]))}`;
}
