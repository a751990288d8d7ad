/** The page knows a camera by its name in the result, and a stored correction by its name in its recording. */

import { useQueries } from "@tanstack/react-query";

import { queryClient } from "../../api/queries";
import type { Correction, StoredCorrection } from "../../api/types";
import { correctionsQuery, SIGHTINGS_S, sightingsQuery, store, TIMES_S, timesQuery } from "./queries";
import type { Subject } from "./state";
import { type Camera, nearestFrame, toCommon, toOwn } from "./timing";
import { marksIn } from "./tools";

const renamed = <T extends Correction>(one: T, rename: (name: string) => string): T => ({
  ...one,
  camera: rename(one.camera),
  to_camera: one.to_camera && rename(one.to_camera),
});

/** Of all the cameras' recordings, the oldest first. */
export function useCorrections(study: string, cameras: Camera[]): { data?: StoredCorrection[]; error: Error | null } {
  const recordings = [...new Set(cameras.map(({ recording }) => recording))];
  const results = useQueries({ queries: recordings.map((recording) => correctionsQuery(study, recording)) });
  if (results.some(({ data }) => !data)) return { error: results.find(({ error }) => error)?.error ?? null };
  const all = results.flatMap(({ data }, n) => {
    const own = cameras.filter(({ recording }) => recording === recordings[n]);
    return data!.map((one) => renamed(one, (name) => own.find(({ stream }) => stream === name)?.name ?? name));
  });
  return { data: all.sort((a, b) => Date.parse(a.created) - Date.parse(b.created)), error: null };
}

/** Stores them as one stroke. All start in the same camera. */
export async function correct(subject: Subject, corrections: Correction[]) {
  const named = (name: string) => subject.cameras.find((camera) => camera.name === name)!;
  const first = named(corrections[0].camera);
  const together = corrections.map((one) =>
    one.to_camera && named(one.to_camera).recording !== first.recording
      ? endIn(first, named(one.to_camera), one, subject)
      : one,
  );
  const stored = (await Promise.all(together)).map((one) => renamed(one, (name) => named(name).stream));
  await store(subject.study, first.recording, stored);
}

/** A correction belongs to one recording, so a join's second path is looked up in the camera of its first. */
async function endIn(camera: Camera, clicked: Camera, join: Correction, { study, review }: Subject) {
  const time = toCommon(clicked, join.to_time_s!);
  const seen = await queryClient.fetchQuery(sightingsQuery(review!, Math.floor(time / SIGHTINGS_S)));
  async function ringsOf(one: Camera) {
    const known = await queryClient.fetchQuery(timesQuery(study, one, Math.floor(toOwn(one, time) / TIMES_S)));
    const frame = nearestFrame(known, toOwn(one, time));
    const time_s = known.times[frame - known.first];
    return marksIn(seen[one.name].reprojections, frame).map((mark) => ({ ...mark, time_s }));
  }
  const path = (await ringsOf(clicked)).find(({ u, v }) => u === join.to_u && v === join.to_v)?.path;
  const ring = (await ringsOf(camera)).find((mark) => mark.path === path);
  if (!ring) throw new Error("These videos were added separately. Click both paths in the same camera.");
  return { ...join, to_camera: camera.name, to_time_s: ring.time_s, to_u: ring.u, to_v: ring.v };
}
