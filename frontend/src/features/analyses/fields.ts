import type { Analysis, Job } from "../../api/types";
import { type Field, fieldsOf } from "../../lib/fields";
import { areRivals, VIDEO_KINDS } from "../../lib/inputs";
import { connectCode, python } from "../../lib/notebook";

export function isAboutVideo(analysis: Analysis): boolean {
  const kinds = fieldsOf(analysis).flatMap(({ input }) => input ?? []);
  return kinds.some((kind) => VIDEO_KINDS.includes(kind)) && !kinds.includes("tracks");
}

/** The optional inputs that the form offers openly: the plain ones, and any that can stand in for one of those. */
export function openInputs(fields: Field[]): Field[] {
  const optional = fields.filter(({ input, required }) => input && !required);
  const plain = optional.filter(({ expert }) => !expert);
  return optional
    .filter((field) => !field.expert || plain.some(({ input }) => areRivals(input!, field.input!)))
    .filter(({ input }, n, open) => open.findIndex((other) => other.input === input) === n);
}

/** The notebook code that repeats a job. Someone with a login makes a token, and a laptop prints its own. */
export function notebookCode(study: string, { name, parameters }: Job, hasLogin: boolean): string {
  const given = Object.entries(parameters).filter(([, value]) => value !== null);
  return [
    `${connectCode("token")}  # ${hasLogin ? "make one under Account, API tokens" : "as wingtrace serve printed it"}`,
    `job = lab.study(${python(study)}).run(`,
    `    ${python(name)},`,
    ...given.map(([key, value]) => `    ${key}=${python(value)},`),
    ")",
    "result = job.wait()",
  ].join("\n");
}
