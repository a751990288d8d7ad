import type { Readable } from "openapi-typescript-helpers";

import type { components } from "./schema";

type Schemas = Readable<components["schemas"]>;

export type Account = Schemas["AccountOut"];
export type Analysis = Schemas["AnalysisOut"];
export type Animal = Schemas["Animal"];
export type BinItem = Schemas["BinItem"];
export type CameraClock = Schemas["Clock"];
export type ColumnInfo = Schemas["ColumnInfo"];
export type Correction = Schemas["Correction"];
export type Dataset = Schemas["DatasetOut"];
export type Doubt = Schemas["Doubt"];
export type Footage = Schemas["Footage"];
export type FrameTimes = Schemas["FrameTimes"];
export type GridInfo = Schemas["GridInfo"];
export type Hit = Schemas["Hit"];
export type ImportRequest = Schemas["ImportRequest"];
export type Job = Schemas["JobOut"];
export type JobDetail = Schemas["JobDetail"];
export type Layer = Schemas["Layer"];
export type Label = Schemas["LabelOut"];
export type Line = Schemas["Line"];
export type Marks = Schemas["Marks"];
export type Overview = Required<Schemas["Overview"]>;
export type Overrule = Schemas["Overrule"];
export type Stretch = Schemas["Stretch"];
export type Outcome = Schemas["Outcome"];
export type Person = Schemas["Person"];
export type Problem = Schemas["Problem"];
export type ServerStatus = Schemas["Status"];
export type Sightings = Schemas["Sightings"];
export type StagedFrame = Schemas["StagedFrame"];
export type StoredCorrection = Schemas["CorrectionOut"];
export type Steps = Schemas["Steps"];
export type Study = Schemas["StudyOut"];
export type TracksInfo = Schemas["TracksInfo"];
export type User = Schemas["UserOut"];
export type Viewpoint = Schemas["Viewpoint"];

export type ColourMap = Layer["colormap"];
export type Role = Study["role"];
export type TracksDataset = Dataset & { tracks: TracksInfo };

export const hasTracks = (dataset: Dataset): dataset is TracksDataset => Boolean(dataset.tracks);
export const isActive = (job: Job) => ["queued", "running", "waiting"].includes(job.state);

/** Of each uploaded set of tracks and the versions that analyses made of it, the newest, which has the most columns. */
export function newestVersions<Set extends Dataset>(sets: Set[]): Set[] {
  const origin = (set: Set): Set | undefined => {
    const earlier = sets.find(({ id }) => id === set.replaces);
    return earlier ? origin(earlier) : set.job_id && !set.replaces ? undefined : set;
  };
  const newest = new Map(sets.map((set) => [origin(set), set]));
  return newest.size > 1 ? [...newest].flatMap(([first, set]) => (first ? [set] : [])) : [...newest.values()];
}
