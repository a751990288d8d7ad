import { api, data, ofDataset } from "../../api/client";
import { showError } from "../../api/queries";
import { correct } from "./corrections";
import { pauseAt, type Subject, type Trail, useClock, useReview } from "./state";
import { type Camera, toCommon, toOwn } from "./timing";

/** Slow enough to be watched. */
const FRAME_MS = 70;
const SPOTS_SENT = 4;

type Start = Omit<Trail["spots"][number], "time_s">;

/** Follows on from a click, which replaces the trail from its frame on, or from the trail's end. */
export async function follow({ study }: Subject, camera: Camera, click?: Start) {
  const earlier = useReview.getState().trail?.spots.filter(({ frame }) => !click || frame < click.frame) ?? [];
  let trail: Trail = { camera, spots: earlier, running: true };
  useReview.setState({ trail });
  // Whatever else sets the trail, such as Stop or another click, ends this run.
  const update = (change: Partial<Trail>) => {
    if (useReview.getState().trail !== trail) return false;
    useReview.setState({ trail: (trail = { ...trail, ...change }) });
    return true;
  };
  let known: Start[] = click ? [click] : earlier;
  try {
    for (const own = click ? earlier.length : 0; ; known = trail.spots.slice(own)) {
      const { spots, lost } = await data(
        api.POST("/api/studies/{study_id}/datasets/{dataset_id}/follow", {
          ...ofDataset(study, camera.recording),
          body: { camera: camera.stream, spots: known.slice(-SPOTS_SENT) },
        }),
      );
      for (const spot of spots) {
        if (!update({ spots: [...trail.spots.filter(({ frame }) => frame < spot.frame), spot] })) return;
        pauseAt(toCommon(camera, spot.time_s));
        await new Promise((done) => setTimeout(done, FRAME_MS));
      }
      if (!update({ lost, running: !lost }) || lost) return;
    }
  } catch (error) {
    if (update({ running: false })) showError(error as Error);
  }
}

export const stopFollowing = () =>
  useReview.setState(({ trail }) => (trail?.running ? { trail: { ...trail, running: false } } : {}));

/** The spots up to the frame on screen, so that stepping back leaves out where the follower went astray. */
export const spotsUntil = ({ camera, spots }: Trail, time: number) =>
  spots.filter(({ time_s }) => time_s <= toOwn(camera, time) + 0.5 / camera.fps);

export async function acceptTrail(subject: Subject, trail: Trail) {
  stopFollowing();
  const camera = trail.camera.name;
  const spots = spotsUntil(trail, useClock.getState().time);
  await correct(
    subject,
    spots.map(({ time_s, u, v }) => ({ action: "add", camera, time_s, u, v })),
  );
  useReview.setState({ trail: undefined });
}
