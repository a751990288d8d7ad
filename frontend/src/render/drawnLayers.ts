import type { Viewport } from "./viewport";

export interface Painter {
  /** `time` is in ms since 1970. */
  draw(context: CanvasRenderingContext2D, time: number): void;
}

/** A layer that needs no data but the view and the time. Each module of drawn/ exports one as `layer`. */
export interface DrawnLayer {
  /** Switches it on in the page's address. */
  key: string;
  title: string;
  swatches: { name: string; colour: string }[];
  /** What its legend adds while grids lie under it. */
  overGrids?: string;
  /** Called again whenever the view changes. */
  painter: (view: Viewport) => Painter;
}

export const DRAWN_LAYERS = Object.values(
  import.meta.glob<DrawnLayer>("./drawn/*.ts", { eager: true, import: "layer" }),
);
