import { type Query, request, withQuery } from "../api/client";
import { clamp } from "../lib/search";
import { type Frame, FRAME_MS, frameAt, frameQuery } from "./frames";
import type { Clock, OverlaySpec } from "./scene";
import { type Viewport, zoomOf } from "./viewport";

const FRAMES_AHEAD = 4;
const KEPT_TILES = 240;
const TILES_PER_STRIP = 32;
const RETRY_MS = 3000;

/** The tiles of one frame that cover the view. `x` runs past the date line. */
export interface Mosaic<Content> {
  frame: Frame;
  z: number;
  tiles: { x: number; y: number; content: Content }[];
}

interface Wanted {
  strip: string;
  tiles: string[];
}

/**
 * Loads a layer's tiles a whole frame in a request, ahead of the clock.
 * `shown` changes only to a complete frame, which is what keeps the layer from flickering.
 */
export class TileSource<Content> {
  shown?: Mosaic<Content>;
  /** Whether `shown` is what the clock and the view call for. */
  current = false;
  loading?: Promise<void>;
  private shownKey = "";
  private readonly cache = new Map<string, Content>();

  constructor(
    private readonly extension: string,
    /** Cuts a strip into its tiles. */
    private readonly decode: (response: Response, tiles: number) => Promise<Content[]>,
    private readonly onChange: (error?: Error) => void,
  ) {}

  update(spec: OverlaySpec, look: Query, clock: Clock | null, view: Viewport) {
    const { z, places } = tilesInView(view);
    const quick = this.extension === "png" && clock?.speed ? true : undefined;
    const stripOf = (frame: Frame) =>
      withQuery(`${spec.path}/${view.projection.tiles}/${z}/strip.${this.extension}`, {
        ...look,
        ...frameQuery(frame),
        quick,
      });
    const names = places.map(({ x, y }) => `${((x % 2 ** z) + 2 ** z) % 2 ** z}.${y}`);
    const show = (frame: Frame | null) => {
      const strip = frame && stripOf(frame);
      const key = frame ? `${places[0]?.x} ${strip} ${names.join()}` : "";
      if (key === this.shownKey) return;
      const tiles = () => places.map((place, n) => ({ ...place, content: this.cache.get(`${strip} ${names[n]}`)! }));
      [this.shown, this.shownKey] = [frame ? { frame, z, tiles: tiles() } : undefined, key];
      this.onChange();
    };
    const missing = (frame: Frame | null): Wanted | undefined => {
      const strip = frame && stripOf(frame);
      const tiles = [...new Set(names)].filter((name) => !this.cache.has(`${strip} ${name}`));
      return strip && tiles.length ? { strip, tiles } : undefined;
    };

    const frame = frameAt(spec, clock);
    const due = missing(frame);
    this.current = !due;
    if (this.current) show(frame);
    if (this.loading) return;
    // A frame that arrives late is shown all the same, so that the layer keeps moving on a slow line.
    if (due) return void (this.loading = this.load(due, () => this.current || show(frame)));
    for (let ahead = 1; clock?.speed && ahead <= 2 * FRAMES_AHEAD; ahead++) {
      const next = missing(frameAt(spec, { ...clock, time: clock.time + (clock.speed * FRAME_MS * ahead) / 2 }));
      if (next) return void (this.loading = this.load(next));
    }
  }

  private async load({ strip, tiles }: Wanted, then?: () => void) {
    try {
      for (let first = 0; first < tiles.length; first += TILES_PER_STRIP) {
        const names = tiles.slice(first, first + TILES_PER_STRIP);
        const contents = await this.decode(await request(`${strip}&tiles=${names.join("_")}`), names.length);
        names.forEach((name, n) => this.cache.set(`${strip} ${name}`, contents[n]));
      }
      then?.();
      for (const key of [...this.cache.keys()].slice(0, -KEPT_TILES)) this.cache.delete(key);
    } catch (error) {
      [this.shown, this.shownKey] = [undefined, ""];
      this.onChange(error as Error);
      await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
    }
    this.loading = undefined;
  }
}

/** Grids are smooth, so a tile is shown at about twice its size. */
function tilesInView(view: Viewport) {
  const z = clamp(Math.round(zoomOf(view) - 1), 0, 22);
  const index = (world: number) => Math.floor(world * 2 ** z);
  const places = [];
  for (let y = Math.max(0, index(view.y)); y <= Math.min(2 ** z - 1, index(view.y + view.height / view.scale)); y++) {
    for (let x = index(view.x); x <= index(view.x + view.width / view.scale); x++) {
      if (!view.projection.pole || (x >= 0 && x < 2 ** z)) places.push({ x, y });
    }
  }
  return { z, places };
}

export async function cutImages(response: Response, tiles: number) {
  const strip = await createImageBitmap(await response.blob());
  const side = strip.width;
  return Promise.all(Array.from({ length: tiles }, (_, n) => createImageBitmap(strip, 0, n * side, side, side)));
}

export async function cutComponents(response: Response, tiles: number) {
  const strip = new Float32Array(await response.arrayBuffer());
  const length = strip.length / tiles;
  return Array.from({ length: tiles }, (_, n) => strip.subarray(n * length, (n + 1) * length));
}

export function drawImages(context: CanvasRenderingContext2D, view: Viewport, { z, tiles }: Mosaic<ImageBitmap>) {
  const edge = (tile: number, origin: number) => Math.round((tile / 2 ** z - origin) * view.scale); // whole pixels leave no seams
  for (const { x, y, content } of tiles) {
    const [left, top] = [edge(x, view.x), edge(y, view.y)];
    context.drawImage(content, left, top, edge(x + 1, view.x) - left, edge(y + 1, view.y) - top);
  }
}
