import { feature } from "topojson-client";
import fineUrl from "world-atlas/land-10m.json?url";
import coarseUrl from "world-atlas/land-50m.json?url";

import { unwrap } from "../lib/geo";
import type { Projection } from "../lib/projections";
import { clamp } from "../lib/search";
import { copiesInView, type Viewport, zoomOf } from "./viewport";

interface Ring {
  x: Float64Array;
  y: Float64Array;
  box: [number, number, number, number];
}

const FINE_FROM_ZOOM = 6.5;
/** A polar map ends before this many degrees past the equator. */
const OFF_THE_MAP = 20;

interface Coast {
  rings?: Ring[];
  loading: Promise<void>;
}

const coasts = new Map<string, Coast>();

/** The Natural Earth coastline that suits the view. Asking for it starts it loading. */
export function coastOf(view: Viewport): Coast {
  const url = zoomOf(view) < FINE_FROM_ZOOM ? coarseUrl : fineUrl;
  const key = view.projection.tiles + url;
  if (!coasts.has(key)) {
    const coast: Coast = {
      loading: load(url, view.projection).then(
        (rings) => void (coast.rings = rings),
        () => {
          coasts.delete(key);
          throw new Error("The coastline did not load. Check that the server is running.");
        },
      ),
    };
    coasts.set(key, coast);
  }
  return coasts.get(key)!;
}

/** The coastline in view, in pixels. The coarse one stands in while the fine one loads. */
export function landPath(view: Viewport, rings = coasts.get(view.projection.tiles + coarseUrl)?.rings): Path2D {
  const path = new Path2D();
  for (const ring of rings ?? []) {
    const [left, top, right, bottom] = ring.box;
    const tooSmall = (right - left + bottom - top) * view.scale < 1.5;
    if (tooSmall || bottom < view.y || top > view.y + view.height / view.scale) continue;
    for (const copy of copiesInView(view, left, right)) trace(path, ring, view, copy);
  }
  return path;
}

/** Leaves out points that are a hair from the last one, and runs of points beyond one side of the view. */
function trace(path: Path2D, ring: Ring, view: Viewport, copy: number) {
  const pixel = (n: number) => [(ring.x[n] + copy - view.x) * view.scale, (ring.y[n] - view.y) * view.scale];
  let [lastX, lastY] = pixel(0);
  let [beyond, skipped] = [0, false];
  path.moveTo(lastX, lastY);
  for (let n = 1; n < ring.x.length; n++) {
    const x = (ring.x[n] + copy - view.x) * view.scale;
    const y = (ring.y[n] - view.y) * view.scale;
    const sides = +(x < -5) | (+(x > view.width + 5) << 1) | (+(y < -5) << 2) | (+(y > view.height + 5) << 3);
    if (beyond & sides) {
      [beyond, skipped] = [beyond & sides, true];
    } else if (skipped || Math.abs(x - lastX) + Math.abs(y - lastY) > 1) {
      if (skipped) path.lineTo(...(pixel(n - 1) as [number, number]));
      path.lineTo(x, y);
      [lastX, lastY, beyond, skipped] = [x, y, sides, false];
    }
  }
  if (skipped) path.lineTo(...(pixel(ring.x.length - 1) as [number, number]));
  path.closePath();
}

async function load(url: string, projection: Projection): Promise<Ring[]> {
  const topology = (await (await fetch(url)).json()) as Parameters<typeof feature>[0];
  const land = feature(topology, topology.objects.land) as GeoJSON.FeatureCollection<GeoJSON.MultiPolygon>;
  return land.features
    .flatMap((part) => part.geometry.coordinates.flat())
    .filter((ring) => ring.some(([, lat]) => projection.pole * lat > -OFF_THE_MAP)) // round the far pole, it would be inside out
    .filter((ring) => ring.some(([, lat]) => lat > -89)) // Antarctica comes with a second ring that hugs the pole
    .map((ring) => toRing(ring, projection));
}

/** Unwraps a ring at the date line. One that then fails to close goes round the South Pole, and is closed over it. */
export function toRing(ring: number[][], projection: Projection): Ring {
  const places = unwrap(ring);
  const [first, last] = [places[0][0], places.at(-1)![0]];
  if (!projection.pole && Math.abs(last - first) > 180) places.push([last, -90], [first, -90]);
  const [x, y] = [new Float64Array(places.length), new Float64Array(places.length)];
  const box: Ring["box"] = [Infinity, Infinity, -Infinity, -Infinity];
  // The fine coast has 400,000 points, so this keeps no list of pairs.
  for (let n = 0; n < places.length; n++) {
    const point = projection.toWorld(places[n][0], places[n][1]);
    x[n] = point[0];
    y[n] = projection.pole ? point[1] : clamp(point[1], -0.2, 1.2);
    box[0] = Math.min(box[0], x[n]);
    box[1] = Math.min(box[1], y[n]);
    box[2] = Math.max(box[2], x[n]);
    box[3] = Math.max(box[3], y[n]);
  }
  return { x, y, box };
}
