import { ActionIcon } from "@mantine/core";
import { useElementSize } from "@mantine/hooks";
import { IconArrowsMaximize, IconArrowsMinimize } from "@tabler/icons-react";
import { useEffect, useState } from "react";

import type { StagedFrame } from "../../api/types";
import { Surface } from "../../components/Surface";
import { around, framed, type Framing, whole } from "../../lib/picture";

interface Props {
  frame: StagedFrame;
  picture: StagedFrame["pictures"][number];
  /** In shares of the picture, so that it holds when the working size changes. Without it, the frame's focus. */
  framing?: Framing;
  onFraming: (framing: Framing) => void;
  enlarged: boolean;
  onEnlarge: () => void;
}

export function StagePane({ frame, picture, framing, onFraming, enlarged, onEnlarge }: Props) {
  const { title, caption, used, colours = [], scale } = picture;
  const { ref, ...size } = useElementSize();
  const image = useImage(picture.image);
  const { width, height, focus } = frame;
  const own = framing && { ...framing, u: framing.u * width, v: framing.v * height };
  const view = framed(frame, size, own ?? (focus ? around(focus, frame, size) : whole(frame)));
  const move = ({ u, v, zoom }: Framing) => onFraming({ u: u / width, v: v / height, zoom });
  function draw(context: CanvasRenderingContext2D) {
    context.imageSmoothingEnabled = view.scale < 1; // shrinking unsmoothed would drop whole animals
    if (image) context.drawImage(image, ...view.toPane({ u: -0.5, v: -0.5 }), width * view.scale, height * view.scale);
  }
  const [action, Icon] = enlarged ? ["Show all stages", IconArrowsMinimize] : ["Enlarge", IconArrowsMaximize];
  return (
    <figure>
      <div className="camera" ref={ref} data-tool="look">
        <Surface
          label={title}
          size={size}
          draw={draw}
          onDrag={(dx, dy) => move(view.panned(dx, dy))}
          onZoom={(factor, x, y) => move(view.zoomed(factor, x, y))}
        />
        <div className="camera-name">
          <b>{title}</b> {!used && "(shown, but not used with these settings)"}
        </div>
        <div className="camera-buttons">
          <ActionIcon
            size="sm"
            variant="transparent"
            c="white"
            aria-label={`${action}: ${title}`}
            title={action}
            onClick={onEnlarge}
          >
            <Icon size={15} />
          </ActionIcon>
        </div>
        {scale && (
          <div className="camera-name stage-scale">
            {scale[0]}
            <span style={{ background: `linear-gradient(to right, ${colours.join()})` }} />
            {scale[1]}
          </div>
        )}
      </div>
      <figcaption title={caption}>{caption}</figcaption>
    </figure>
  );
}

function useImage(url: string) {
  const [image, setImage] = useState<HTMLImageElement>();
  useEffect(() => {
    const loading = Object.assign(new Image(), { src: url });
    loading.onload = () => setImage(loading);
    return () => void (loading.onload = null);
  }, [url]);
  return image;
}
