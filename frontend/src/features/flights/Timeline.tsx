import { queryClient } from "../../api/queries";
import { Playbar } from "../../components/Playbar";
import { stopFollowing } from "./following";
import { TIMES_S, timesQuery } from "./queries";
import { clock, step, type Subject, useClock } from "./state";
import { fastest, stepFrom, toOwn } from "./timing";

export function Timeline({ subject: { study, cameras, overview } }: { subject: Subject }) {
  function stepFrames(steps: number) {
    stopFollowing();
    const { time } = useClock.getState();
    const camera = fastest(cameras, time);
    if (!camera || !Number.isFinite(steps))
      return step(steps * (cameras.length ? 1 / cameras[0].fps : overview!.step_s));
    const { queryKey } = timesQuery(study, camera, Math.floor(toOwn(camera, time) / TIMES_S));
    step(stepFrom(camera, queryClient.getQueryData(queryKey), time, steps) - time);
  }

  return (
    <Playbar
      className="review-timeline"
      clock={clock}
      firstRate={cameras.length ? "0.25" : "1"}
      step={stepFrames}
      onMove={stopFollowing}
      overview={overview}
    />
  );
}
