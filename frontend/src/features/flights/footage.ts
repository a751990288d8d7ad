import type { Dataset, Footage, Job, JobDetail } from "../../api/types";
import type { Camera } from "./timing";

export const STEREO = "stereo-flights";
const SIDES = ["left", "right"];
/** As in `pair_of`: no camera's own picture is this much wider than high. */
const SIDE_BY_SIDE = 2.2;

const halves = ({ name, width, ...rest }: Footage): Footage[] =>
  SIDES.map((side) => ({ ...rest, name: `${name} (${side})`, width: Math.floor(width / 2) }));

/** A lone video with two pictures side by side counts as two. */
export function footageOf({ recording }: Dataset): Footage[] {
  const { cameras = [] } = recording ?? {};
  return cameras.length === 1 && cameras[0].width > SIDE_BY_SIDE * cameras[0].height ? halves(cameras[0]) : cameras;
}

export function camerasOf(...recordings: Dataset[]): Camera[] {
  const cameras = recordings.flatMap((dataset) =>
    footageOf(dataset).map((footage) => ({ ...footage, recording: dataset.id, stream: footage.name })),
  );
  const alike = new Set(cameras.map(({ name }) => name)).size < cameras.length;
  return alike ? cameras.map((camera, n) => ({ ...camera, name: SIDES[n] })) : cameras;
}

/** None if any of its videos is in the bin. */
export function camerasOfResult({ parameters, output }: JobDetail, datasets: Dataset[]): Camera[] {
  const named = (key: string) => datasets.find(({ id }) => id === parameters[key]);
  const footage = output.summary?.footage as Record<string, { input: string; camera: string }> | undefined;
  if (!footage) return named("videos") ? camerasOf(named("videos")!) : [];
  const cameras = SIDES.flatMap((name) => {
    const { input, camera: stream } = footage[name];
    const { id: recording = "", recording: info } = named(input) ?? {};
    const found = info?.cameras.flatMap((one) => [one, ...halves(one)]).find((one) => one.name === stream);
    return found ? { ...found, name, recording, stream } : [];
  });
  return cameras.length === SIDES.length ? cameras : [];
}

/** The videos or the 2D points of a run. */
export const sourcesOf = ({ parameters }: Pick<Job, "parameters">, datasets: Dataset[]) =>
  [...new Set(["videos", "detections", ...SIDES].map((key) => parameters[key]))].flatMap(
    (given) => datasets.find(({ id }) => id === given) ?? [],
  );

export const titleOf = (sources: Dataset[]) => sources.map(({ name }) => name).join(" and ") || "Flights";

export const says = (side: string, { name }: Footage) => name.toLowerCase().includes(side);

/** Whether the study's files look like a stereo pair's, rather than those of cameras that stand apart. */
export function isStereo(datasets: Dataset[]): boolean {
  const cameras = datasets.findLast(({ recording }) => recording);
  if (!cameras) return datasets.some(({ rig }) => rig?.up === "-y");
  const footage = footageOf(cameras);
  if (footage.length > 2) return false;
  const telling = datasets.findLast(({ rig, distances }) => rig ?? distances);
  return telling ? telling.rig?.up === "-y" : footage.every((one) => SIDES.some((side) => says(side, one)));
}
