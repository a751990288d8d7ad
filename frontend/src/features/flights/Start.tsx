import { Group, SegmentedControl, Stack, Title } from "@mantine/core";
import { useState } from "react";

import type { Dataset, Job } from "../../api/types";
import { Hint } from "../../components/Page";
import { inAddress } from "../../lib/address";
import { isStereo } from "./footage";
import { StartApart } from "./StartApart";
import { StartPair } from "./StartPair";

const SETUPS = [
  { value: "apart", label: "Cameras that stand apart" },
  { value: "pair", label: "A stereo pair" },
];

/** The files suggest which way to go, until the user says. */
export function Start({ study, datasets, jobs }: { study: string; datasets: Dataset[]; jobs: Job[] }) {
  const [chosen, setChosen] = useState(() =>
    inAddress("calibration") ? "pair" : inAddress("videos") ? "apart" : undefined,
  );
  const setup = chosen ?? (isStereo(datasets) ? "pair" : "apart");
  return (
    <Stack gap="sm">
      <Group justify="space-between">
        <div>
          <Title order={2} size="h3">
            From videos to 3D flight paths
          </Title>
          <Hint>Drop the files anywhere on this page, all at once if you like.</Hint>
        </div>
        <SegmentedControl size="xs" aria-label="Cameras" data={SETUPS} value={setup} onChange={setChosen} />
      </Group>
      {setup === "pair" ? (
        <StartPair study={study} datasets={datasets} jobs={jobs} />
      ) : (
        <StartApart study={study} datasets={datasets} />
      )}
    </Stack>
  );
}
