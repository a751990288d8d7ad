import type { Painter } from "./drawnLayers";
import type { Position } from "./fixes";
import { drawArrows, Particles, ScreenField } from "./flow";
import type { Frame } from "./frames";
import { drawGraticule } from "./graticule";
import { coastOf, landPath } from "./land";
import { drawFlagged, drawShapes } from "./marks";
import type { Clock, OverlaySpec, Scene, TrackSpec } from "./scene";
import { cutComponents, cutImages, drawImages, TileSource } from "./tileSource";
import { type Drawable, drawAnimals, drawRoutes, type Head } from "./tracks";
import { TrackSource } from "./trackSource";
import { surface, trimToMap, type Viewport } from "./viewport";

const THEMES = {
  light: { sea: "#dbe7ef", land: "#f4f1ea", coast: "#8a99a8", ink: "#33475b" },
  dark: { sea: "#101a28", land: "#2b3038", coast: "#687482", ink: "#c9d3de" },
};

interface Overlay {
  colours: TileSource<ImageBitmap>;
  components: TileSource<Float32Array>;
  particles: Particles;
}

/**
 * Draws a scene on two canvases: `still` holds what changes only with the view or a layer's frame,
 * and `moving` the particles and the animals. It loads whatever the scene needs.
 */
export class Renderer {
  heads: Head[] = [];
  private readonly tracks = new Map<string, TrackSource>();
  private readonly overlays = new Map<string, Overlay>();
  private readonly routes = document.createElement("canvas");
  private coast?: ReturnType<typeof coastOf>;
  private coastLoading?: Promise<void>;
  private land?: Path2D;
  private readonly painters = new Map<string, Painter>();
  private stale = { routes: true, still: true, moving: true };
  private last?: { scene: Scene; view: Viewport; time: number };

  constructor(
    private readonly still: HTMLCanvasElement,
    private readonly moving: HTMLCanvasElement,
    private readonly onError: (error: Error) => void,
  ) {}

  /** Call once for each frame of the screen. Returns whether all that it shows is up to date. */
  draw(scene: Scene, view: Viewport, clock: Clock, elapsedMs: number): boolean {
    const ready = this.load(scene, view, clock);
    const sets = this.drawables(scene);
    if (this.stale.routes && scene.routes) drawRoutes(surface(this.routes, view), view, sets, hasColours(scene));
    if (this.stale.still) this.drawStill(scene, view);
    const drifting = scene.overlays.filter((spec) => spec.flow?.draw === "particles");
    if (this.stale.moving || drifting.length) {
      const context = surface(this.moving, view);
      const now = weatherClock(scene, clock);
      for (const { key, painter } of scene.drawn ?? [])
        if (now) kept(this.painters, key, () => painter(view)).draw(context, now.time);
      context.strokeStyle = scene.dark || hasColours(scene) ? "#ffffff" : "#33475b";
      this.eachFlow(context, drifting, view, (field, spec, { particles }) =>
        particles.draw(context, view, field, spec.flow!, elapsedMs),
      );
      this.heads = drawAnimals(context, view, sets, scene, clock.time);
      trimToMap(context, view);
    }
    this.stale = { routes: false, still: false, moving: false };
    return ready;
  }

  /** Resolves once `draw` would show all of the scene at that time, and rejects once the signal aborts. */
  async loaded(scene: Scene, view: Viewport, clock: Clock, signal: AbortSignal) {
    signal.throwIfAborted();
    while (!this.load(scene, view, clock)) {
      const tiles = [...this.overlays.values()].flatMap(({ colours, components }) => [colours, components]);
      const loads = [this.coastLoading, ...[...this.tracks.values(), ...tiles].map((source) => source.loading)];
      await new Promise((wake) => {
        signal.addEventListener("abort", wake);
        void Promise.all(loads)
          .then(wake)
          .finally(() => signal.removeEventListener("abort", wake));
      });
      signal.throwIfAborted();
    }
  }

  /** The frame that each layer is showing; null where it has none. */
  frames(scene: Scene): Record<string, Frame | null> {
    const shown = (spec: OverlaySpec) => this.overlays.get(spec.key)?.[spec.flow ? "components" : "colours"].shown;
    return Object.fromEntries(scene.overlays.map((spec) => [spec.key, shown(spec)?.frame ?? null]));
  }

  positionOf(scene: Scene, name: string | undefined, clock: number): Position | undefined {
    for (const { spec, fixes } of this.drawables(scene)) {
      const run = fixes.runs.find((run) => spec.animals[run.animal].name === name);
      const position = run && fixes.positionAt(run, scene.aligned ? spec.animals[run.animal].start + clock : clock);
      if (position) return position;
    }
  }

  private drawables(scene: Scene): Drawable[] {
    return scene.tracks.flatMap((spec) => {
      const source = this.tracks.get(keyOf(spec));
      return source?.fixes ? [{ spec, fixes: source.fixes, colours: source.colours(spec) }] : [];
    });
  }

  private load(scene: Scene, view: Viewport, clock: Clock): boolean {
    if (view.projection !== this.last?.view.projection) {
      this.tracks.clear();
      this.overlays.clear();
    }
    if (view !== this.last?.view) {
      this.land = undefined;
      this.painters.clear();
      this.loadCoast(view);
    }
    if (view !== this.last?.view || scene !== this.last.scene) this.stale = { routes: true, still: true, moving: true };
    this.stale.moving ||= clock.time !== this.last?.time;
    this.last = { scene, view, time: clock.time };
    const changed = (routes: boolean) => (error?: Error) => {
      this.stale = {
        routes: this.stale.routes || routes,
        still: this.stale.still || !routes || this.last!.scene.routes,
        moving: true,
      };
      if (error) this.onError(error);
    };
    for (const key of this.tracks.keys())
      if (!scene.tracks.some((spec) => keyOf(spec) === key)) this.tracks.delete(key);
    let ready = !this.coastLoading;
    for (const spec of scene.tracks) {
      const source = kept(this.tracks, keyOf(spec), () => new TrackSource(view.projection, changed(true)));
      source.update(spec, scene, clock, view);
      ready &&= !source.loading;
    }
    const weather = weatherClock(scene, clock);
    for (const spec of scene.overlays) {
      const { colours, components } = kept(this.overlays, spec.key, () => ({
        colours: new TileSource("png", cutImages, changed(false)),
        components: new TileSource("f32", cutComponents, changed(false)),
        particles: new Particles(),
      }));
      if (spec.colours) colours.update(spec, spec.colours, weather, view);
      if (spec.flow) components.update(spec, {}, weather, view);
      ready &&= (!spec.colours || colours.current) && (!spec.flow || components.current);
    }
    return ready;
  }

  private loadCoast(view: Viewport) {
    const coast = coastOf(view);
    if (coast === this.coast) return;
    this.coast = coast;
    const arrived = () => {
      if (coast === this.coast) [this.coastLoading, this.land, this.stale.still] = [undefined, undefined, true];
    };
    this.coastLoading = coast.rings ? undefined : coast.loading.catch(this.onError).then(arrived);
  }

  private drawStill(scene: Scene, view: Viewport) {
    const context = surface(this.still, view);
    const theme = THEMES[scene.dark ? "dark" : "light"];
    const colours = (atSea: boolean) => {
      for (const spec of scene.overlays.filter((spec) => spec.colours && spec.atSea === atSea)) {
        const mosaic = this.overlays.get(spec.key)?.colours.shown;
        context.globalAlpha = spec.opacity;
        if (mosaic) drawImages(context, view, mosaic);
      }
      context.globalAlpha = 1;
    };
    this.land ??= landPath(view, this.coast?.rings);
    context.fillStyle = theme.sea;
    if (scene.land) context.fillRect(0, 0, view.width, view.height);
    colours(true);
    context.fillStyle = theme.land;
    if (scene.land) context.fill(this.land);
    colours(false);
    [context.strokeStyle, context.lineWidth] = [theme.coast, 1];
    if (scene.land) context.stroke(this.land);
    if (scene.routes) context.drawImage(this.routes, 0, 0, view.width, view.height);
    const arrows = scene.overlays.filter((spec) => spec.flow?.draw === "arrows");
    this.eachFlow(context, arrows, view, (field, spec) => drawArrows(context, view, field, spec.flow!));
    drawShapes(context, view, scene.shapes ?? []);
    drawFlagged(context, view, scene.flagged ?? []);
    if (view.projection.pole) drawGraticule(context, view, theme.ink, theme.sea);
    trimToMap(context, view);
  }

  private eachFlow(
    context: CanvasRenderingContext2D,
    specs: OverlaySpec[],
    view: Viewport,
    draw: (field: ScreenField, spec: OverlaySpec, overlay: Overlay) => void,
  ) {
    for (const spec of specs) {
      const overlay = this.overlays.get(spec.key)!;
      context.globalAlpha = spec.opacity;
      if (overlay.components.shown?.tiles.length) draw(new ScreenField(overlay.components.shown, view), spec, overlay);
    }
  }
}

/** Aligned animals have no date in common, so the weather is then that of the selected one, or none. */
export function weatherClock(scene: Scene, clock: Clock): Clock | null {
  if (!scene.aligned) return clock;
  const animal = scene.tracks.flatMap((spec) => spec.animals).find(({ name }) => name === scene.selected);
  return animal ? { ...clock, time: animal.start + clock.time } : null;
}

const keyOf = (spec: TrackSpec) => `${spec.path} ${spec.version}`;
const hasColours = (scene: Scene) => scene.overlays.some((spec) => spec.colours && spec.opacity > 0.4);

function kept<Value>(map: Map<string, Value>, key: string, make: () => Value): Value {
  if (!map.has(key)) map.set(key, make());
  return map.get(key)!;
}
