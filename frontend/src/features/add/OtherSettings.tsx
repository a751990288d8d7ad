import { Select, SimpleGrid } from "@mantine/core";

import type { Dataset } from "../../api/types";
import { type SetOption, TextOption } from "./Settings";

type Option = [option: string, label: string, placeholder: string, choices?: string[]];

const ORIGIN: Option = ["origin", "y counts from the", "As the file states", ["top", "bottom"]];
const UNIT: Option = ["unit", "Unit, where none is stated", "m", ["m", "cm", "mm", "ft", "in"]];
const FPS: Option = ["fps", "Frames per second", "As the file states"];
const SIZE: Option[] = [
  ["width", "Picture width (px)", "As the file states"],
  ["height", "Picture height (px)", "As the file states"],
];

const OPTIONS: Partial<Record<Dataset["kind"], Option[]>> = {
  animals: [
    ["individual", "Column of the animal", "As guessed"],
    ["tag", "Column of the tag", "As guessed"],
    ["start", "Column of the start", "As guessed"],
    ["end", "Column of the end", "As guessed"],
    ["timezone", "Time zone", "UTC"],
  ],
  sensors: [
    ["animal", "Animal or tag", "As the file names it"],
    ["time", "Column of the time", "As guessed"],
    ["timezone", "Time zone", "UTC"],
  ],
  shapes: [
    ["name_column", "Column of the names", "As guessed"],
    ["crs", "Coordinate system", "As the file states"],
  ],
  lenses: [
    ...SIZE,
    ["model", "Model", "As the file states", ["pinhole", "fisheye"]],
    ["mode", "Row of an Argus table", "The only one"],
  ],
  distances: [UNIT],
  points: [
    ...SIZE,
    ORIGIN,
    FPS,
    ["cameras", "Number of cameras", "As the file states"],
    ["point", "Column of the points' names", "As guessed"],
  ],
  rig: [...SIZE, ORIGIN, UNIT, ["baseline_m", "Between a pair's lenses (m)", "As the file states"]],
  paths: [FPS, UNIT],
};

export function OtherSettings({
  kind,
  options,
  onChange,
}: {
  kind: Dataset["kind"];
  options: Record<string, string | number>;
  onChange: SetOption;
}) {
  return (
    <SimpleGrid cols={4} spacing="xs">
      {OPTIONS[kind]?.map(([option, label, placeholder, choices]) =>
        choices ? (
          <Select
            key={option}
            size="xs"
            clearable
            label={label}
            placeholder={placeholder}
            data={choices}
            clearButtonProps={{ "aria-label": `Clear ${label}` }}
            value={String(options[option] ?? "") || null}
            onChange={(value) => onChange(option, value)}
          />
        ) : (
          <TextOption
            key={option}
            option={option}
            label={label}
            placeholder={placeholder}
            defaultValue={String(options[option] ?? "")}
            onChange={onChange}
          />
        ),
      )}
    </SimpleGrid>
  );
}
