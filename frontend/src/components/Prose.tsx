import { Code } from "@mantine/core";

/** The server's sentences put the names of parameters and columns in backticks. */
export function Prose({ text }: { text: string }) {
  return text.split(/`([^`]+)`/).map((part, n) => (n % 2 ? <Code key={n}>{part}</Code> : part));
}
