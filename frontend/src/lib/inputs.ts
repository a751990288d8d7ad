import type { Dataset } from "../api/types";

type Kind = Dataset["kind"];

export const VIDEO_KINDS: Kind[] = ["recording", "photos", "lenses", "distances", "points", "rig", "paths"];

/** The kinds that an analysis takes in place of others, never beside them. */
const STANDS_IN_FOR: Partial<Record<Kind, Kind[]>> = {
  points: ["recording"],
  rig: ["lenses", "distances"],
  tracks: ["paths"],
};

export const areRivals = (a: Kind, b: Kind) => Boolean(STANDS_IN_FOR[a]?.includes(b) || STANDS_IN_FOR[b]?.includes(a));

/** Of the optional kinds of a video analysis, those to start with: a stand-in if offered first, or for what is lacking. */
export function kindsToUse(offered: Kind[], datasets: Pick<Dataset, "kind">[]): Kind[] {
  const present = offered.filter(
    (kind) => (VIDEO_KINDS.includes(kind) || STANDS_IN_FOR[kind]) && datasets.some((one) => one.kind === kind),
  );
  const standing = present.filter((kind) =>
    STANDS_IN_FOR[kind]?.some(
      (other) =>
        offered.includes(other) && (!present.includes(other) || offered.indexOf(kind) < offered.indexOf(other)),
    ),
  );
  const usual = present.filter((kind) => !STANDS_IN_FOR[kind]);
  return [...standing, ...usual.filter((kind) => !standing.some((other) => areRivals(kind, other)))];
}
