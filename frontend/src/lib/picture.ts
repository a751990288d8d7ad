import { clamp } from "./search";

export interface Size {
  width: number;
  height: number;
}

/** (0, 0) is the centre of a picture's top left pixel. */
export interface Pixel {
  u: number;
  v: number;
}

/** The pixel at the centre of a pane, and the magnification, of which 1 fits the whole picture. */
export interface Framing extends Pixel {
  zoom: number;
}

const MARGIN_PX = 24;

export const whole = ({ width, height }: Size): Framing => ({ u: (width - 1) / 2, v: (height - 1) / 2, zoom: 1 });

/** Shows a box of left, top, right and bottom, with room around it. */
export function around([left, top, right, bottom]: readonly number[], picture: Size, pane: Size): Framing {
  const fit = (width: number, height: number) => Math.min(pane.width / width, pane.height / height);
  const zoom = fit(right - left + MARGIN_PX, bottom - top + MARGIN_PX) / fit(picture.width, picture.height);
  return zoom > 1 ? { u: (left + right - 1) / 2, v: (top + bottom - 1) / 2, zoom } : whole(picture);
}

/** Between a picture's pixels and a pane's. */
export function framed(picture: Size, pane: Size, framing: Framing) {
  const scale = framing.zoom * Math.min(pane.width / picture.width, pane.height / picture.height);
  const inside = (u: number, v: number) => ({ u: clamp(u, 0, picture.width - 1), v: clamp(v, 0, picture.height - 1) });
  const toPixel = (x: number, y: number): Pixel => ({
    u: framing.u + (x - pane.width / 2) / scale,
    v: framing.v + (y - pane.height / 2) / scale,
  });
  return {
    scale,
    toPixel,
    inside,
    toPane: ({ u, v }: Pixel): [number, number] => [
      pane.width / 2 + (u - framing.u) * scale,
      pane.height / 2 + (v - framing.v) * scale,
    ],
    panned: (dx: number, dy: number): Framing => ({
      ...framing,
      ...inside(framing.u - dx / scale, framing.v - dy / scale),
    }),
    /** What is under the pointer stays there. */
    zoomed(factor: number, x: number, y: number): Framing {
      const zoom = clamp(framing.zoom * factor, 1, 64);
      const [{ u, v }, kept] = [toPixel(x, y), framing.zoom / zoom];
      return zoom === 1 ? whole(picture) : { zoom, ...inside(u + (framing.u - u) * kept, v + (framing.v - v) * kept) };
    },
  };
}

export type Framed = ReturnType<typeof framed>;

/** The number of columns that shows these pictures largest. */
export function bestColumns(pictures: number, picture: Size, area: Size): number {
  const scale = (columns: number) =>
    Math.min(area.width / columns / picture.width, area.height / Math.ceil(pictures / columns) / picture.height);
  return Array.from({ length: pictures }, (_, n) => n + 1).reduce((a, b) => (scale(b) > scale(a) ? b : a), 1);
}
