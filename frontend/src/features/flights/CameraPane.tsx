import { ActionIcon } from "@mantine/core";
import { useElementSize } from "@mantine/hooks";
import { IconArrowsMaximize, IconArrowsMinimize, IconZoomReset } from "@tabler/icons-react";
import { useQuery } from "@tanstack/react-query";
import { type ReactNode, useMemo, useState } from "react";

import { framePath } from "../../api/client";
import { showError } from "../../api/queries";
import { Surface } from "../../components/Surface";
import { framed, type Framing, whole } from "../../lib/picture";
import { correct } from "./corrections";
import { drawFrame } from "./drawFrame";
import { follow } from "./following";
import { TIMES_S, timesQuery } from "./queries";
import { type Subject, useClock, useReview } from "./state";
import { type Camera, isFilming, nearestFrame, toCommon, toOwn } from "./timing";
import { applyTool } from "./tools";
import { usePicture } from "./usePicture";
import { useSightings } from "./useSightings";

const REACH_PX = 14;
const CLOSE_ZOOM = 3;

export function CameraPane({ subject, camera }: { subject: Subject; camera: Camera }) {
  const { ref, ...size } = useElementSize();
  const { tool, begun, jumps, trail, enlarged, stretch } = useReview();
  const [own, setOwn] = useState({ framing: whole(camera), jumps });
  const { name } = camera;

  const filming = useClock(({ time }) => isFilming(camera, time));
  const block = useClock(({ time }) => Math.floor(toOwn(camera, time) / TIMES_S));
  const times = useQuery(timesQuery(subject.study, camera, block));
  const frame = useClock(({ time }) => (times.data ? nearestFrame(times.data, toOwn(camera, time)) : -1));
  const needed = framed(camera, size, own.jumps === jumps ? own.framing : { ...own.framing, zoom: CLOSE_ZOOM }).scale;
  const width = Math.min(
    camera.width,
    2 ** Math.ceil(Math.log2(Math.max(needed * camera.width * devicePixelRatio, 64))),
  );
  const ready = filming && frame >= 0 && size.width > 0;
  const url = ready
    ? framePath(subject.study, camera.recording, { camera: camera.stream, frame, width, stretch })
    : undefined;
  const shown = usePicture(url, frame, times.data?.times[frame - times.data.first] ?? 0);
  const seen = useSightings(subject, camera, shown);
  const corrections = useMemo(
    () => subject.corrections.filter((one) => one.camera === name || one.to_camera === name),
    [subject.corrections, name],
  );

  // After a jump to a doubt it stays on that path, until the user moves it.
  const away = (mark: { frame: number }) => Math.abs(mark.frame - (shown?.frame ?? 0));
  const [target] = own.jumps === jumps ? [] : seen.route.toSorted((a, b) => away(a) - away(b));
  const framing = target
    ? { u: target.u, v: target.v, zoom: CLOSE_ZOOM }
    : own.jumps === jumps
      ? own.framing
      : whole(camera);
  const setFraming = (framing: Framing) => setOwn({ framing, jumps });
  const view = framed(camera, size, framing);

  function pick(x: number, y: number) {
    if (!filming || !shown?.bitmap) return;
    const pixel = view.toPixel(x, y);
    const { u, v } = view.inside(Number(pixel.u.toFixed(2)), Number(pixel.v.toFixed(2)));
    if (tool !== "mask" && Math.hypot(u - pixel.u, v - pixel.v) > 1) return;
    setFraming(framing);
    useClock.setState({ direction: 0, time: toCommon(camera, shown.time_s) });
    if (tool === "follow") {
      if (trail?.spots.length && trail.camera.name !== name)
        return showError(new Error(`Accept or discard what was followed in ${trail.camera.name} first.`));
      return void follow(subject, camera, { frame: shown.frame, u, v });
    }
    const done = applyTool(tool, begun, { camera: name, time_s: shown.time_s, u, v }, seen, REACH_PX / view.scale);
    useReview.setState({
      begun: done.begun ?? [],
      guide: done.guide && { ...done.guide, time: toCommon(camera, shown.time_s) },
      ...("selected" in done && { selected: done.selected }),
    });
    if (done.refusal) showError(new Error(done.refusal));
    if (done.correction) correct(subject, [done.correction]).catch(showError);
  }

  function draw(context: CanvasRenderingContext2D) {
    if (!filming || !shown?.bitmap) return;
    drawFrame(context, camera, view, {
      ...seen,
      bitmap: shown.bitmap,
      time_s: shown.time_s,
      corrections,
      begun: begun.filter((one) => one.camera === name && (tool === "mask" || one.time_s === shown.time_s)),
      trail: trail?.camera.name === name ? trail.spots.filter((spot) => spot.frame <= shown.frame) : [],
    });
  }

  const problem = filming ? (shown?.problem ?? (times.error ?? seen.error)?.message) : "Not filming at this moment";
  const button = (label: string, icon: ReactNode, onClick: () => void) => (
    <ActionIcon
      size="sm"
      variant="transparent"
      c="white"
      aria-label={`${label}: ${name}`}
      title={label}
      onClick={onClick}
    >
      {icon}
    </ActionIcon>
  );
  return (
    <div
      className="camera"
      ref={ref}
      data-tool={tool}
      aria-busy={filming && !problem && (!url || shown?.url !== url || seen.isLoading)}
    >
      <Surface
        label={`Camera ${name}`}
        size={size}
        draw={draw}
        onDrag={(dx, dy) => setFraming(view.panned(dx, dy))}
        onZoom={(factor, x, y) => setFraming(view.zoomed(factor, x, y))}
        onPick={pick}
      />
      <div className="camera-name">
        <b>{name}</b> {filming && shown && `frame ${shown.frame}`}
      </div>
      <div className="camera-buttons">
        {framing.zoom > 1 && button("Whole picture", <IconZoomReset size={15} />, () => setFraming(whole(camera)))}
        {enlarged
          ? button("Show all cameras", <IconArrowsMinimize size={15} />, () =>
              useReview.setState({ enlarged: undefined }),
            )
          : button("Enlarge", <IconArrowsMaximize size={15} />, () => useReview.setState({ enlarged: name }))}
      </div>
      {problem && <p>{problem}</p>}
    </div>
  );
}
