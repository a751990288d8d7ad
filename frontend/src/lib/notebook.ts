import { serverAddress } from "./address";

export function python(value: unknown): string {
  if (Array.isArray(value)) return `[${value.map(python).join(", ")}]`;
  return typeof value === "boolean" ? (value ? "True" : "False") : JSON.stringify(value);
}

/** `token` is a Python expression. */
export const connectCode = (token: string) =>
  `import wingtrace\nlab = wingtrace.connect(${python(serverAddress())}, ${token})`;
