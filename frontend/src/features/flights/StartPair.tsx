import { Alert, Anchor, Button, Group, Radio, SimpleGrid, Stack, Text } from "@mantine/core";
import { useMutation } from "@tanstack/react-query";
import { useState } from "react";
import { Link, useLocation } from "wouter";

import { startAnalysis } from "../../api/queries";
import type { Dataset, Job } from "../../api/types";
import { Thumbnail } from "../../components/VideoFacts";
import { fromHash, toAddress } from "../../lib/address";
import { footageOf, says, sourcesOf, STEREO } from "./footage";
import { AddFiles, Choice, Step } from "./Step";

const METHODS = [
  ["auto", "Default", "For unmarked animals, however dim. It pairs their bodies."],
  ["ardakani", "Ardakani's thesis", "Every stage, with disparity and scene flow. Slower."],
  ["markers", "Markers", "For animals that carry a bright reflector."],
];

/** From a stereo pair's videos and its calibration to a run. */
export function StartPair({ study, datasets, jobs }: { study: string; datasets: Dataset[]; jobs: Job[] }) {
  const [, go] = useLocation();
  const [chosen, setChosen] = useState(() => fromHash(location.hash));
  const choose = (key: string) => (value: string) => setChosen({ ...chosen, [key]: value });
  const pick = (key: string, options: Dataset[]) => options.find(({ id }) => id === chosen[key]);

  const newestFirst = datasets.toReversed();
  const boards = jobs
    .filter(({ name, state }) => name === "calibrate-stereo" && state === "done")
    .flatMap((job) => sourcesOf(job, datasets));
  const recordings = newestFirst.filter((one) => one.recording && footageOf(one).length <= 2);
  const flown = recordings.filter((one) => !boards.includes(one));
  const left = pick("left", recordings) ?? firstLeft(flown);
  const lone = left && isLone(left);
  const others = lone ? recordings.filter((one) => one !== left && isLone(one)) : [];
  const right = pick("right", others) ?? others.find((one) => flown.includes(one));
  const filmed = Boolean(lone ? right : left);
  const rigs = newestFirst.filter(({ rig }) => rig?.cameras.length === 2);
  const rig = pick("calibration", rigs) ?? rigs.at(0);

  const videos = { left: left?.id, right: right?.id };
  const parameters = { ...videos, calibration: rig?.id, method: String(chosen.method ?? "auto") };
  const ready = filmed && Boolean(rig);
  const run = useMutation({
    meta: { showsError: true },
    mutationFn: () => startAnalysis(study, STEREO, parameters),
    onSuccess: ({ id }) => go(`/results/${id}`),
  });
  const form = (name: string, values: object) => `~/studies/${study}/analyses/${name}#${toAddress(values)}`;
  const video = (key: string, label: string, options: Dataset[], value?: Dataset) => (
    <Choice
      label={label}
      options={options}
      value={value?.id ?? ""}
      more={value ? [] : [{ value: "", label: "Choose" }]}
      onChange={choose(key)}
    />
  );
  return (
    <Stack gap="sm">
      <Step
        number={1}
        done={filmed}
        title="Videos"
        text={
          lone && !right
            ? "That is one camera's. Add the other camera's video too."
            : boards.length && !left
              ? "The board's videos have served. Now add those of the animals."
              : "The left and the right camera's, or one video with the two side by side."
        }
        aside={left && <Thumbnail study={study} dataset={left} />}
      >
        {others.length > 0 && <Text size="sm">Left</Text>}
        {video("left", lone ? "Left video" : "Videos", recordings, left)}
        {others.length > 0 && <Text size="sm">Right</Text>}
        {video("right", "Right video", others, right)}
        <AddFiles main={!filmed}>Add videos</AddFiles>
      </Step>
      <Step
        number={2}
        done={Boolean(rig)}
        title="Calibration"
        text="OpenCV's stereo calibration, such as stereo.yml. If you have none, film a chessboard with both cameras, add those videos, and calibrate from them. It holds until a camera is moved."
      >
        <Choice label="Calibration" options={rigs} value={rig?.id} onChange={choose("calibration")} />
        <AddFiles main={false}>Add a calibration</AddFiles>
        <Button
          size="xs"
          variant={filmed && !rig ? "filled" : "default"}
          component={Link}
          href={form("calibrate-stereo", filmed ? { ...videos, photos: null } : {})}
        >
          Calibrate from a chessboard
        </Button>
      </Step>
      <Step number={3} done={ready} title="Method" text="You can try each on a few frames first.">
        <Radio.Group aria-label="Method" w="100%" value={parameters.method} onChange={choose("method")}>
          <SimpleGrid cols={{ base: 1, sm: 3 }}>
            {METHODS.map(([value, label, description]) => (
              <Radio key={value} {...{ value, label, description }} />
            ))}
          </SimpleGrid>
        </Radio.Group>
      </Step>
      {run.error && <Alert color="red">{run.error.message}</Alert>}
      <Group>
        <Button disabled={!ready} loading={run.isPending} onClick={() => run.mutate()}>
          Run
        </Button>
        <Button
          variant="default"
          disabled={!ready}
          onClick={() => go(`/pair#${toAddress({ ...parameters, stages: true })}`)}
        >
          Try on a few frames
        </Button>
        <Anchor component={Link} size="sm" href={form(STEREO, parameters)}>
          More options
        </Anchor>
      </Group>
    </Stack>
  );
}

const isLone = (dataset: Dataset) => footageOf(dataset).length === 1;

/** The newest recording. If the two newest hold a camera each, their names say which is left, or else the earlier is. */
function firstLeft(newestFirst: Dataset[]): Dataset | undefined {
  const [last, before] = newestFirst;
  if (!before || !isLone(last) || !isLone(before)) return last;
  return says("left", footageOf(last)[0]) || says("right", footageOf(before)[0]) ? last : before;
}
