import { Checkbox, type ComboboxData, MultiSelect, NumberInput, Select, TagsInput, TextInput } from "@mantine/core";

import type { Field } from "../lib/fields";
import { Prose } from "./Prose";

interface Props {
  field: Field;
  /** The values that it can take, where they are known. */
  data?: ComboboxData;
  size?: "xs";
  value: unknown;
  onChange: (value: unknown) => void;
}

/** The input for one parameter of an analysis. */
export function Control({ field, data, size, value, onChange }: Props) {
  const labels = { label: field.title, description: field.description && <Prose text={field.description} />, size };
  if (field.type === "array") {
    const list = { ...labels, value: ((value ?? []) as unknown[]).map(String), onChange };
    if (data) return <MultiSelect {...list} data={data} searchable limit={200} />;
    return <TagsInput {...list} splitChars={field.items?.type === "string" ? [] : [","]} />;
  }
  // The server matches a column's name in any letter case.
  const column = field.column && data?.find((name) => String(name).toLowerCase() === String(value).toLowerCase());
  const lacking = field.column && value && !column ? `The tracks have no “${String(value)}”` : undefined;
  if (data)
    return (
      <Select
        {...labels}
        data={data}
        value={(column ?? value ?? null) as string | null}
        onChange={onChange}
        placeholder={field.default === null && field.enum ? "Default" : lacking}
        allowDeselect={field.default === null}
        clearable={field.default === null && Boolean(field.input)}
        clearButtonProps={{ "aria-label": `Clear ${field.title}` }}
      />
    );
  if (field.type === "boolean")
    return <Checkbox {...labels} checked={Boolean(value)} onChange={({ target }) => onChange(target.checked)} />;
  if (field.type === "string")
    return (
      <TextInput
        {...labels}
        value={String(value ?? "")}
        onChange={({ target }) => onChange(target.value || undefined)}
      />
    );
  return (
    <NumberInput
      {...labels}
      min={field.minimum}
      max={field.maximum}
      allowDecimal={field.type !== "integer"}
      value={(value ?? "") as number | string}
      onChange={(number) => onChange(number === "" ? undefined : number)}
    />
  );
}
