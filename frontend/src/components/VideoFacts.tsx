import { Text } from "@mantine/core";

import { framePath } from "../api/client";
import type { Dataset } from "../api/types";
import { count, formatDuration, formatNumber } from "../lib/format";
import { RowsTable } from "./RowsTable";

const MOST_ROWS = 12;

/** What a dataset of one of the video kinds holds. */
export function VideoFacts({ dataset }: { dataset: Dataset }) {
  const { text, columns, rows = [] } = factsOf(dataset) ?? {};
  return (
    <>
      {text && <Text size="sm">{text}</Text>}
      {columns && <RowsTable columns={columns} rows={rows.slice(0, MOST_ROWS)} />}
    </>
  );
}

export function Thumbnail({ study, dataset }: { study: string; dataset: Dataset }) {
  const [{ name }] = dataset.recording!.cameras;
  const src = framePath(study, dataset.id, { camera: name, width: 512, stretch: true });
  return <img className="thumbnail" loading="lazy" src={src} alt={`The first frame of ${name}`} />;
}

const sizeOf = ({ width, height }: { width: number; height: number }) => `${width} × ${height}`;

function factsOf({ recording, photos, lenses, distances, points, rig, paths }: Dataset) {
  if (recording)
    return {
      text: `${count(recording.cameras.length, "camera")}.`,
      columns: ["camera", "picture", "frames/s", "length", "chapters", "sound"],
      rows: recording.cameras.map((one) => [
        one.name,
        sizeOf(one),
        formatNumber(one.fps, 5),
        formatDuration(1000 * one.duration_s),
        String(one.chapters.length),
        one.sound ? "yes" : "none",
      ]),
    };
  if (photos) {
    const [cameras, sizes] = [photos.photos.map(({ camera }) => camera), photos.photos.map(sizeOf)].map((all) => [
      ...new Set(all),
    ]);
    return {
      text: `${count(photos.photos.length, "photograph")} of ${sizes.join(" and ")} pixels from ${count(cameras.length, "camera")}, for calibrating a lens.`,
    };
  }
  if (lenses)
    return {
      text: `${count(Object.keys(lenses.lenses).length, "lens", "lenses")}.`,
      columns: ["camera", "model", "picture", "focal length (px)"],
      rows: Object.entries(lenses.lenses).map(([name, lens]) => [
        name,
        lens.model!,
        sizeOf(lens),
        formatNumber(lens.fx, 5),
      ]),
    };
  if (distances)
    return {
      text: `${count(distances.tapes.length, "tape measurement")}.`,
      columns: ["from", "to", "metres"],
      rows: distances.tapes.map(({ camera_a, camera_b, metres }) => [camera_a, camera_b, formatNumber(metres, 5)]),
    };
  if (points) {
    const rate = points.fps ? `, at ${formatNumber(points.fps, 5)} frames/s` : "";
    return {
      text: `${count(points.points, "point")} in ${count(points.cameras.length, "camera")} (${points.cameras.join(", ")})${rate}.`,
    };
  }
  if (rig)
    return {
      text: `${count(rig.cameras.length, "calibrated camera")}, ${rig.metric ? "in metres" : "with no scale"}.`,
      columns: ["camera", "x", "y", "z", "error (px)"],
      rows: rig.cameras.map(({ name, position, error_px }) => [
        name,
        ...position.map((x) => x.toFixed(3)),
        error_px?.toFixed(2) ?? null,
      ]),
    };
  if (paths) {
    const [start, end] = [paths.start_s, paths.end_s].map((time) => formatNumber(time ?? 0, 4));
    const period = paths.points ? `, from ${start} to ${end} s` : "";
    const { span_m, speed_ms } = paths;
    const scale =
      span_m && speed_ms ? ` They span ${formatNumber(span_m, 2)} m, at a usual ${formatNumber(speed_ms, 2)} m/s.` : "";
    return {
      text: `${count(paths.paths, "path")} in ${paths.dimensions}D, with ${count(paths.points, "point")}${period}.${scale}`,
    };
  }
}
