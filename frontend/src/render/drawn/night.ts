import { RADIANS } from "../../lib/geo";
import { clamp } from "../../lib/search";
import { subsolarPoint } from "../../lib/sun";
import type { DrawnLayer } from "../drawnLayers";
import { toLonLat, type Viewport } from "../viewport";

/** Each begins where the sun's centre sinks below `elevation`, in degrees. Sunset allows for refraction. */
const DARKNESS = [
  { name: "Civil twilight", elevation: -0.833, alpha: 0.2 },
  { name: "Nautical twilight", elevation: -6, alpha: 0.3 },
  { name: "Astronomical twilight", elevation: -12, alpha: 0.4 },
  { name: "Night", elevation: -18, alpha: 0.5 },
];
const NIGHT_RGB = [0, 2, 16];

const CELL_PX = 5;
const EARTH_RADIUS = 6_371_000;
const BANDS = DARKNESS.map(({ elevation, alpha }, n) => ({
  sine: Math.sin(elevation * RADIANS),
  adds: 255 * (alpha - (DARKNESS[n - 1]?.alpha ?? 0)),
}));

function upAt(lon: number, lat: number) {
  const across = Math.cos(lat * RADIANS);
  return [across * Math.cos(lon * RADIANS), across * Math.sin(lon * RADIANS), Math.sin(lat * RADIANS)];
}

/** Shades one view by the height of the sun, worked out on a lattice of cells. */
class Night {
  private readonly canvas = document.createElement("canvas");
  private readonly image: ImageData;
  /** For each cell, the way up as a unit vector, and the cells in a radian of ground. */
  private readonly cells: Float64Array;
  private time?: number;

  constructor(view: Viewport) {
    const [columns, rows] = [view.width, view.height].map((side) => Math.max(1, Math.ceil(side / CELL_PX)));
    [this.canvas.width, this.canvas.height] = [columns, rows];
    this.image = new ImageData(columns, rows);
    this.cells = new Float64Array(4 * columns * rows);
    for (let n = 0; n < columns * rows; n++) {
      const [lon, lat] = toLonLat(view, ((n % columns) + 0.5) * CELL_PX, (Math.floor(n / columns) + 0.5) * CELL_PX);
      this.cells.set(upAt(lon, lat), 4 * n);
      this.cells[4 * n + 3] = (EARTH_RADIUS * view.scale) / (CELL_PX * view.projection.metres(lat));
      this.image.data.set(NIGHT_RGB, 4 * n);
    }
  }

  draw(context: CanvasRenderingContext2D, time: number) {
    if (time !== this.time) this.shade((this.time = time));
    context.drawImage(this.canvas, 0, 0, this.canvas.width * CELL_PX, this.canvas.height * CELL_PX);
  }

  private shade(time: number) {
    const [x, y, z] = upAt(...subsolarPoint(time));
    const { cells, image } = this;
    for (let n = 0; n < cells.length; n += 4) {
      const sine = x * cells[n] + y * cells[n + 1] + z * cells[n + 2];
      let alpha = 0;
      // A cell that an edge crosses takes its share, which keeps the edge smooth.
      for (const band of BANDS) alpha += band.adds * clamp(0.5 + (band.sine - sine) * cells[n + 3], 0, 1);
      image.data[n + 3] = alpha;
    }
    this.canvas.getContext("2d")!.putImageData(image, 0, 0);
  }
}

const overWhite = (alpha: number) => NIGHT_RGB.map((part) => Math.round(alpha * part + (1 - alpha) * 255));

export const layer: DrawnLayer = {
  key: "night",
  title: "Day and night",
  swatches: DARKNESS.map(({ name, alpha }) => ({ name, colour: `rgb(${overWhite(alpha).join()})` })),
  overGrids: "Darkens the layers' colours.",
  painter: (view) => new Night(view),
};
