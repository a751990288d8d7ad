import { type KeyboardEvent, useEffect, useEffectEvent, useLayoutEffect, useRef } from "react";

import type { Size } from "../lib/picture";

interface Props {
  label: string;
  size: Size;
  draw: (context: CanvasRenderingContext2D) => void;
  /** `other` is true with Shift or another mouse button. */
  onDrag: (dx: number, dy: number, other: boolean) => void;
  onZoom: (factor: number, x: number, y: number) => void;
  onPick?: (x: number, y: number) => void;
}

const SLIP_PX = 4;
const KEY_PX = 8;
const ARROWS: Record<string, number[]> = {
  ArrowLeft: [1, 0],
  ArrowRight: [-1, 0],
  ArrowUp: [0, 1],
  ArrowDown: [0, -1],
};
const ZOOMS: Record<string, number> = { "+": 1.5, "=": 1.5, "-": 1 / 1.5 };

/** A canvas to drag, zoom and click. From the keyboard: Shift and the arrows, plus and minus, and Enter at its centre. */
export function Surface({ label, size: { width, height }, draw, onDrag, onZoom, onPick }: Props) {
  const canvas = useRef<HTMLCanvasElement>(null);
  const press = useRef<{ x: number; y: number; dragging: boolean }>(undefined);
  useLayoutEffect(() => {
    if (!width || !height) return;
    const context = canvas.current!.getContext("2d")!;
    context.reset();
    context.scale(devicePixelRatio, devicePixelRatio);
    draw(context);
  });
  const onWheel = useEffectEvent((event: WheelEvent) => {
    event.preventDefault();
    onZoom(2 ** (-event.deltaY / (event.deltaMode ? 8 : 300)), event.offsetX, event.offsetY);
  });
  useEffect(() => {
    const [element, listener] = [canvas.current!, (event: WheelEvent) => onWheel(event)];
    element.addEventListener("wheel", listener, { passive: false }); // React's own cannot keep the page from zooming
    return () => element.removeEventListener("wheel", listener);
  }, []);
  const onKeyDown = ({ key, shiftKey, ctrlKey, metaKey }: KeyboardEvent) => {
    if (ctrlKey || metaKey) return;
    if (shiftKey && key in ARROWS) onDrag(KEY_PX * ARROWS[key][0], KEY_PX * ARROWS[key][1], false);
    if (key in ZOOMS) onZoom(ZOOMS[key], width / 2, height / 2);
    if (key === "Enter") onPick?.(width / 2, height / 2);
  };
  return (
    <canvas
      ref={canvas}
      className="surface"
      role="img"
      aria-label={label}
      tabIndex={0}
      width={Math.round(width * devicePixelRatio)}
      height={Math.round(height * devicePixelRatio)}
      onKeyDown={onKeyDown}
      onContextMenu={(event) => event.preventDefault()}
      onPointerDown={({ currentTarget, pointerId, clientX, clientY }) => {
        currentTarget.setPointerCapture(pointerId);
        press.current = { x: clientX, y: clientY, dragging: false };
      }}
      onPointerMove={({ clientX: x, clientY: y, shiftKey, buttons }) => {
        const from = press.current;
        if (!from || (!from.dragging && Math.hypot(x - from.x, y - from.y) < SLIP_PX)) return;
        onDrag(x - from.x, y - from.y, shiftKey || buttons > 1);
        press.current = { x, y, dragging: true };
      }}
      onPointerUp={({ nativeEvent, button }) => {
        if (press.current?.dragging === false && button === 0) onPick?.(nativeEvent.offsetX, nativeEvent.offsetY);
        press.current = undefined;
      }}
      onPointerCancel={() => (press.current = undefined)}
    />
  );
}
