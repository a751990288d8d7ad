import { Code } from "@mantine/core";

import type { Field } from "../lib/fields";

/** The server's sentences put the names of parameters and columns in backticks. `fields` go by their labels. */
export function Prose({ text, fields = [] }: { text: string; fields?: Field[] }) {
  return text.split(/`([^`]+)`/).map((part, n) => {
    if (n % 2 === 0) return part;
    const field = fields.find(({ name }) => name === part);
    return field ? `“${field.title}”` : <Code key={n}>{part}</Code>;
  });
}
