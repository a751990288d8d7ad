import { api, data, inStudy } from "../../api/client";
import { waitForJob } from "../../api/queries";
import { uploadFiles } from "../../api/upload";

export interface TypedTape {
  a: string;
  b: string;
  /** Text while it is being typed. */
  metres: number | string;
}

/** The sides of the first three cameras' triangle. */
export const blankTapes = (cameras: string[]): TypedTape[] =>
  cameras.slice(0, 3).flatMap((a, n, three) => three.slice(n + 1).map((b) => ({ a, b, metres: "" })));

export const measured = (tapes: TypedTape[]) => tapes.filter(({ metres }) => Number(metres) > 0);

export function tapesAsCsv(tapes: TypedTape[]): string {
  const quoted = (name: string) => `"${name.replaceAll('"', '""')}"`;
  const rows = measured(tapes).map(({ a, b, metres }) => `${quoted(a)},${quoted(b)},${Number(metres)}\n`);
  return `camera_a,camera_b,metres\n${rows.join("")}`;
}

/** Adds them to the study as a file, like any other. Returns the dataset's id. */
export async function saveTapes(study: string, name: string, tapes: TypedTape[]): Promise<string> {
  const file = new File([tapesAsCsv(tapes)], "distances.csv");
  const [sent] = await uploadFiles(study, [{ file, name: file.name }], () => {}, new AbortController().signal);
  if (!sent.id) throw new Error(sent.problem);
  const body = { files: [sent.id], kind: "distances" as const, name: name.slice(0, 200) };
  const job = await data(api.POST("/api/studies/{study_id}/imports", { ...inStudy(study), body }));
  const [{ dataset, problem }] = (await waitForJob(study, job.id)).output.outcomes!;
  if (!dataset) throw new Error(problem?.message);
  return dataset;
}
