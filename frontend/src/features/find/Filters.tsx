import { Anchor, Group, NativeSelect, SegmentedControl, Text, TextInput } from "@mantine/core";
import type { ChangeEvent } from "react";

import { formatPosition } from "../../lib/format";
import { type Conditions, useConditions } from "./search";

const AREAS = [
  { value: "anywhere", label: "Anywhere" },
  { value: "visible", label: "Visible area" },
  { value: "box", label: "Draw a box" },
];
const KINDS = [
  { value: "", label: "Any" },
  { value: "tracks", label: "Tracks" },
  { value: "grid", label: "Grids" },
  { value: "shapes", label: "Shapes" },
];

export function Filters() {
  const conditions = useConditions();
  const { area, box } = conditions;
  const field = (name: "start" | "end" | "species" | "kind") => ({
    size: "xs",
    value: conditions[name],
    onChange: ({ target }: ChangeEvent<HTMLInputElement | HTMLSelectElement>) =>
      useConditions.setState({ [name]: target.value }),
  });
  return (
    <>
      <SegmentedControl
        size="xs"
        flex="none"
        aria-label="Area"
        data={AREAS}
        value={area}
        onChange={(area) => useConditions.setState({ area: area as Conditions["area"], box: undefined })}
      />
      {area !== "anywhere" && (
        <Text size="xs" c="dimmed">
          {area === "visible" ? (
            "The results follow the map. Shift and the arrow keys pan it, and + and - zoom."
          ) : box ? (
            <>
              {formatPosition(box[0], box[1], 2)} to {formatPosition(box[2], box[3], 2)}.{" "}
              <Anchor component="button" inherit onClick={() => useConditions.setState({ box: undefined })}>
                Draw again
              </Anchor>
            </>
          ) : (
            "Drag across the map."
          )}
        </Text>
      )}
      <Group gap="xs" grow>
        <TextInput type="date" label="From (UTC)" max="9999-12-31" {...field("start")} />
        <TextInput type="date" label="To (UTC)" max="9999-12-31" {...field("end")} />
      </Group>
      <Group gap="xs" grow>
        <TextInput label="Species" placeholder="Any part of its name" maxLength={200} {...field("species")} />
        <NativeSelect label="Kind" data={KINDS} {...field("kind")} />
      </Group>
    </>
  );
}
