import { useQuery } from "@tanstack/react-query";

import { epipolarQuery, SIGHTINGS_S, sightingsQuery } from "./queries";
import { type Subject, useClock, useReview } from "./state";
import { type Camera, type Moment, toCommon } from "./timing";
import { marksIn } from "./tools";

const ROUTE_FRAMES = 40;

/** What a result has to draw on one frame. */
export function useSightings({ review = "" }: Subject, camera: Camera, shown?: Moment) {
  const [selected, chosen] = [useReview((state) => state.selected), useReview((state) => state.guide)];
  const direction = useClock((clock) => clock.direction);
  const [frame, time] = [shown?.frame ?? -1, toCommon(camera, shown?.time_s ?? 0)];
  const [block, enabled] = [Math.floor(time / SIGHTINGS_S), Boolean(review && shown)];
  const { data, error, isLoading } = useQuery({ ...sightingsQuery(review, block), enabled });
  const around = [block - 1, block + 1].map((n) => ({ ...sightingsQuery(review, n), enabled: enabled && !isLoading }));
  const [before, after] = [useQuery(around[0]).data, useQuery(around[1]).data];
  const guide = chosen && !direction && Math.abs(chosen.time - time) < 1.01 / camera.fps ? chosen : undefined;
  const curves = useQuery({
    ...epipolarQuery(review, guide?.camera ?? "", guide ?? { u: 0, v: 0 }),
    enabled: enabled && Boolean(guide),
  }).data;
  const near = (selected ? [before, data, after] : [])
    .flatMap((part) => marksIn(part?.[camera.name]?.reprojections, frame - ROUTE_FRAMES, frame + ROUTE_FRAMES))
    .filter(({ path }) => path === selected);
  return {
    error,
    isLoading,
    selected,
    detections: marksIn(data?.[camera.name]?.detections, frame),
    reprojections: marksIn(data?.[camera.name]?.reprojections, frame),
    route: [...new Map(near.map((mark) => [mark.frame, mark])).values()], // blocks overlap by a frame
    curves: curves?.[camera.name] ?? [],
    guide: guide?.camera === camera.name ? guide : undefined,
  };
}
