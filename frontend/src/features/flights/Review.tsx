import "./review.css";

import { useElementSize } from "@mantine/hooks";
import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { useEffect, useLayoutEffect, useState } from "react";

import { showError } from "../../api/queries";
import type { Overview } from "../../api/types";
import { SpaceView } from "../../components/SpaceView";
import { fromHash, inAddress, toAddress } from "../../lib/address";
import { bestColumns } from "../../lib/picture";
import { CameraPane } from "./CameraPane";
import { Heading } from "./Heading";
import { Lists } from "./Lists";
import { linesQuery } from "./queries";
import { Stages } from "./Stages";
import { pauseAt, resetReview, type Subject, useClock, useReview } from "./state";
import { Timeline } from "./Timeline";
import { spanOf } from "./timing";
import { Toolbar } from "./Toolbar";

/** The 3D view shows three blocks of this many steps, around the present. */
const BLOCK_STEPS = 900;

export function Review({ subject }: { subject: Subject }) {
  const { cameras, overview, review, job } = subject;
  const ends = cameras.length ? cameras.flatMap(spanOf) : [overview!.start_s, overview!.end_s];
  const started = useTime(Math.min(...ends), Math.max(...ends), overview?.paths ? overview.start_s : 0);
  const [staged, setStaged] = useState(() => Boolean(subject.stereo && inAddress("stages")));
  function show(stages: boolean) {
    setStaged(stages);
    history.replaceState(null, "", `#${toAddress({ ...fromHash(location.hash), stages: stages || undefined })}`);
  }
  const [changed, setChanged] = useState<Record<string, unknown>>({});
  if (!started) return null;
  const heading = <Heading subject={subject} staged={staged} onStaged={show} />;
  if (staged)
    return (
      <div className="review" data-parts="stages">
        {heading}
        <Stages subject={subject} changed={changed} onChange={setChanged} />
        <Timeline subject={subject} />
      </div>
    );
  return (
    <div className="review" data-parts={!cameras.length ? "space" : overview ? "both" : "cameras"}>
      {heading}
      {cameras.length > 0 && (
        <div className="review-cameras">
          <Toolbar subject={subject} />
          <Cameras subject={subject} />
        </div>
      )}
      <div className="review-side">
        {overview && <Paths review={review!} overview={overview} />}
        {(cameras.length > 0 || job?.output.tables?.doubts) && <Lists subject={subject} />}
      </div>
      <Timeline subject={subject} />
    </div>
  );
}

/** Sets the clock going, and keeps its time in the address. True once it is set. */
function useTime(start: number, end: number, first: number): boolean {
  useLayoutEffect(() => {
    // By the time of the event, the timer below may have put the old moment back in the address.
    const load = (event?: HashChangeEvent) => {
      const given = fromHash(new URL(event?.newURL ?? location.href).hash).time;
      pauseAt(typeof given === "number" ? given : first);
    };
    useClock.setState({ start, end });
    load();
    const path = location.pathname;
    const timer = setInterval(() => {
      const { time, direction } = useClock.getState();
      const hash = `#${toAddress({ ...fromHash(location.hash), time: Number(time.toFixed(5)) })}`;
      if (location.pathname === path && !direction && hash !== location.hash) history.replaceState(null, "", hash);
    }, 400);
    window.addEventListener("hashchange", load);
    return () => {
      clearInterval(timer);
      window.removeEventListener("hashchange", load);
      resetReview();
    };
  }, [start, end, first]);
  return useClock((clock) => clock.start === start && clock.end === end);
}

function Cameras({ subject }: { subject: Subject }) {
  const { ref, ...size } = useElementSize();
  const enlarged = useReview((state) => state.enlarged);
  const shown = subject.cameras.filter(({ name }) => !enlarged || name === enlarged);
  return (
    <div
      className="cameras"
      ref={ref}
      style={{ gridTemplateColumns: `repeat(${bestColumns(shown.length, shown[0], size)}, 1fr)` }}
    >
      {shown.map((camera) => (
        <CameraPane key={camera.name} subject={subject} camera={camera} />
      ))}
    </div>
  );
}

function Paths({ review, overview }: { review: string; overview: Overview }) {
  const [time, selected] = [useClock((clock) => clock.time), useReview((state) => state.selected)];
  const length = BLOCK_STEPS * overview.step_s;
  const { data, error } = useQuery({
    ...linesQuery(review, Math.floor(time / length), length),
    placeholderData: keepPreviousData,
  });
  useEffect(() => void (error && showError(error)), [error]);
  return (
    <SpaceView
      overview={overview}
      lines={data ?? []}
      time={time}
      selected={selected}
      onPick={(picked) => {
        useReview.setState({ selected: picked?.path });
        if (picked) pauseAt(picked.time);
      }}
    />
  );
}
