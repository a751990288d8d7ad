import { Code } from "@mantine/core";

import type { Field } from "../lib/fields";

const SWITCH: Record<string, string> = { true: "on", false: "off" };

/**
 * The server's sentences put the names of parameters and columns in backticks, and write settings as name=value.
 * Those of `fields` go by their labels.
 */
export function Prose({ text, fields = [] }: { text: string; fields?: Field[] }) {
  const labels = new Map(fields.map(({ name, title }) => [name, `“${title}”`]));
  const setting = (all: string, name: string, value: string) =>
    labels.has(name) ? `${labels.get(name)} = ${value.replace(/^(true|false)$/, (one) => SWITCH[one])}` : all;
  return text
    .split(/`([^`]+)`/)
    .map((part, n) =>
      n % 2 ? (labels.get(part) ?? <Code key={n}>{part}</Code>) : part.replace(/(\w+)=(\w+)/g, setting),
    );
}
