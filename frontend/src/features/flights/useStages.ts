import { useDebouncedValue } from "@mantine/hooks";
import { useEffect, useRef, useState } from "react";

import type { Query } from "../../api/client";
import { queryClient } from "../../api/queries";
import type { StagedFrame } from "../../api/types";
import { stagesQuery } from "./queries";
import { type Subject, useClock } from "./state";

const FRAMES = 5;
const SETTLE_MS = 300;

interface Tried {
  settings: string;
  time: number;
  frames: StagedFrame[];
  problem?: string;
}

/** The stages at the timeline's moment. The server cannot drop a request that it has begun, so one goes at a time. */
export function useStages({ study, job, cameras }: Subject, parameters: object) {
  const [time, settings] = [useClock((clock) => clock.time), JSON.stringify(parameters)];
  const [[settledTime], [settled]] = [useDebouncedValue(time, SETTLE_MS), useDebouncedValue(settings, SETTLE_MS)];
  const [tried, setTried] = useState<Tried>();
  const loading = useRef(false);
  const away = ({ time_s }: StagedFrame) => Math.abs(time_s - time);
  const frame = tried?.frames.toSorted((a, b) => away(a) - away(b)).at(0);
  const current =
    tried?.settings === settings &&
    (tried.time === time || Boolean(frame && !tried.problem && away(frame) < 0.51 / cameras[0].fps));
  const due = !current && time === settledTime && settings === settled;
  useEffect(() => {
    if (!due || loading.current) return;
    loading.current = true;
    const trial = { ...(JSON.parse(settings) as Query), time_s: time, count: FRAMES, result: job?.id };
    void queryClient
      .fetchQuery({ ...stagesQuery(study, trial), retry: false })
      .then(
        (frames) => ({ frames }),
        (error: Error) => ({ frames: tried?.frames ?? [], problem: error.message }),
      )
      .then((outcome) => {
        loading.current = false;
        setTried({ settings, time, ...outcome });
      });
  }, [due, study, job?.id, settings, time, tried]);
  return { frame, working: !current, problem: current ? tried.problem : undefined };
}
