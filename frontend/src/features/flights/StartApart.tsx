import { Alert, Anchor, Button, Group, NativeSelect, NumberInput, Stack, Text } from "@mantine/core";
import { useMutation } from "@tanstack/react-query";
import { useState } from "react";
import { Link, useLocation } from "wouter";

import { startAnalysis } from "../../api/queries";
import type { Dataset } from "../../api/types";
import { Thumbnail } from "../../components/VideoFacts";
import { inAddress } from "../../lib/address";
import { kindsToUse } from "../../lib/inputs";
import { AddFiles, Choice, Step } from "./Step";
import { blankTapes, measured, saveTapes, type TypedTape } from "./tapes";

const TYPED = "typed";

/** From videos, lenses and tape measurements to a run. */
export function StartApart({ study, datasets }: { study: string; datasets: Dataset[] }) {
  const [, go] = useLocation();
  const [chosen, setChosen] = useState<Record<string, unknown>>(() => ({ videos: inAddress("videos") }));
  const [typed, setTyped] = useState<Record<string, TypedTape[]>>({});
  const newestFirst = (kind: Dataset["kind"]) => datasets.filter((one) => one.kind === kind).reverse();
  const pick = (key: string, options: Dataset[]) => options.find(({ id }) => id === chosen[key]) ?? options.at(0);

  const recordings = newestFirst("recording").filter(({ recording }) => recording!.cameras.length > 1);
  const videos = pick("videos", recordings);
  const byRig = kindsToUse(["lenses", "distances", "rig"], datasets).includes("rig");
  const calibrations = (byRig ? (["rig", "lenses"] as const) : (["lenses", "rig"] as const)).flatMap(newestFirst);
  const calibration = pick("calibration", calibrations);
  const distances = chosen.distances === TYPED ? undefined : pick("distances", newestFirst("distances"));
  const cameras = videos?.recording!.cameras.map(({ name }) => name) ?? [];
  const tapes = typed[videos?.id ?? ""] ?? blankTapes(cameras);
  const scaled = Boolean(calibration?.rig || distances || measured(tapes).length);

  const run = useMutation({
    meta: { showsError: true },
    async mutationFn() {
      const inputs = { videos: videos!.id, [calibration!.kind]: calibration!.id };
      if (!calibration!.rig)
        inputs.distances = distances?.id ?? (await saveTapes(study, `Tape for ${videos!.name}`, tapes));
      return startAnalysis(study, "flights", inputs);
    },
    onSuccess: ({ id }) => go(`/results/${id}`),
  });

  const select = (
    key: string,
    label: string,
    options: Dataset[],
    value?: Dataset,
    more?: { value: string; label: string }[],
  ) => (
    <Choice
      {...{ label, options, more }}
      value={value?.id ?? TYPED}
      onChange={(id) => setChosen({ ...chosen, [key]: id })}
    />
  );
  return (
    <Stack gap="sm">
      <Step
        number={1}
        done={Boolean(videos)}
        title="Videos"
        text="The files of 2 to 12 cameras that filmed together, with all their chapters. A clap or a flash gives them one clock."
        aside={videos && <Thumbnail study={study} dataset={videos} />}
      >
        {select("videos", "Videos", recordings, videos)}
        <AddFiles main={!videos}>Add videos</AddFiles>
        {videos && (
          <Button size="xs" variant="default" component={Link} href={`/datasets/${videos.id}`}>
            Watch, and draw masks
          </Button>
        )}
      </Step>
      <Step
        number={2}
        done={Boolean(calibration)}
        title="Lenses"
        text={
          <>
            A profile from OpenCV, Argus or Gyroflow. If you have none, film a chessboard and{" "}
            <Anchor component={Link} inherit href={`~/studies/${study}/analyses/calibrate-lens`}>
              calibrate the lens
            </Anchor>
            . The rig of an earlier run serves too, if no camera has moved.
          </>
        }
      >
        {select("calibration", "Lenses", calibrations, calibration)}
        <AddFiles main={Boolean(videos && !calibration)}>Add lenses</AddFiles>
      </Step>
      <Step
        number={3}
        done={scaled}
        title="Tape measurements"
        text={
          calibration?.rig
            ? "A saved rig needs none."
            : `From lens to lens, between three of the cameras. They give the paths their scale.${videos ? "" : " You can type them here once the videos are added."}`
        }
      >
        {!calibration?.rig && (
          <>
            {select("distances", "Tape measurements", newestFirst("distances"), distances, [
              { value: TYPED, label: "Type them in" },
            ])}
            {!distances && videos && (
              <Tapes cameras={cameras} tapes={tapes} onChange={(tapes) => setTyped({ ...typed, [videos.id]: tapes })} />
            )}
            <AddFiles main={false}>Add a table of them</AddFiles>
          </>
        )}
      </Step>
      {run.error && <Alert color="red">{run.error.message}</Alert>}
      <Group>
        <Button disabled={!videos || !calibration || !scaled} loading={run.isPending} onClick={() => run.mutate()}>
          Run
        </Button>
        <Anchor component={Link} size="sm" href={`~/studies/${study}/analyses/flights`}>
          More options, or 2D points in place of videos
        </Anchor>
      </Group>
    </Stack>
  );
}

function Tapes({
  cameras,
  tapes,
  onChange,
}: {
  cameras: string[];
  tapes: TypedTape[];
  onChange: (tapes: TypedTape[]) => void;
}) {
  return (
    <Stack gap={4} w="100%">
      {tapes.map((tape, n) => {
        const change = (part: Partial<TypedTape>) => onChange(tapes.with(n, { ...tape, ...part }));
        const end = (key: "a" | "b", label: string, other: string) => (
          <NativeSelect
            size="xs"
            aria-label={`Measurement ${n + 1}, ${label}`}
            data={cameras.filter((name) => name !== other)}
            value={tape[key]}
            onChange={({ target }) => change({ [key]: target.value })}
          />
        );
        return (
          <Group key={n} gap="xs">
            {end("a", "from", tape.b)}
            <Text size="sm">to</Text>
            {end("b", "to", tape.a)}
            <NumberInput
              size="xs"
              w={110}
              aria-label={`Metres from ${tape.a} to ${tape.b}`}
              placeholder="Metres"
              suffix=" m"
              hideControls
              allowNegative={false}
              value={tape.metres}
              onChange={(metres) => change({ metres })}
            />
          </Group>
        );
      })}
    </Stack>
  );
}
