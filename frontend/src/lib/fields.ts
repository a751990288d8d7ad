import type { Analysis, Dataset } from "../api/types";

/** One parameter, as its JSON schema describes it. */
export interface Field {
  name: string;
  title: string;
  description?: string;
  type?: string;
  items?: { type?: string };
  enum?: string[];
  default?: unknown;
  minimum?: number;
  maximum?: number;
  input?: Dataset["kind"];
  /** The analysis that must have made a model. */
  made_by?: string;
  column?: "number" | "group";
  /** Whether it names some of the tracks' individuals. */
  individuals?: boolean;
  expert?: boolean;
  /** Whether it changes what a frame's stages show. */
  stage?: boolean;
  required: boolean;
}

/** A title that the server made from the name has a capital for each word. */
const inSentenceCase = (name: string, title: string) =>
  title.toLowerCase() === name.replaceAll("_", " ") ? title[0] + title.slice(1).toLowerCase() : title;

export function fieldsOf({ parameters }: Analysis): Field[] {
  const { properties, required = [] } = parameters as {
    properties: Record<string, Field & { anyOf?: Field[] }>;
    required?: string[];
  };
  return Object.entries(properties).map(([name, schema]) => ({
    ...schema.anyOf?.[0],
    ...schema,
    name,
    title: inSentenceCase(name, schema.title),
    required: required.includes(name),
  }));
}

export const optionsOf = (field: Field) => field.enum?.map((value) => ({ value, label: value.replaceAll("_", " ") }));
