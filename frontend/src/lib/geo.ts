/** West, south, east, north. East exceeds 180 across the date line. */
export type Bounds = number[];

export const RADIANS = Math.PI / 180;

/** The same meridian, from -180 to 180. */
export const wrapLon = (lon: number) => lon - 360 * Math.round(lon / 360);

/** Places with their longitudes run on past the date line, so that each step goes the short way. */
export function unwrap(places: number[][]): [number, number][] {
  let turns = 0;
  return places.map((place, n) => [
    place[0] + 360 * (turns -= n ? Math.round((place[0] - places[n - 1][0]) / 360) : 0),
    place[1],
  ]);
}

/** Whether the first box holds the second, on any copy of the world. */
export function holds([west, south, east, north]: Bounds, box: Bounds): boolean {
  const shift = 360 * Math.floor((box[0] - west) / 360);
  return box[1] >= south && box[3] <= north && (east - west >= 360 || box[2] - shift <= east);
}

/** The point a `share` of the way along the great circle. Its longitude stays on the side of `lon1`, unwrapped. */
export function between(lon1: number, lat1: number, lon2: number, lat2: number, share: number): [number, number] {
  const [from, to, turn] = [lat1 * RADIANS, lat2 * RADIANS, (lon2 - lon1) * RADIANS];
  const a = [Math.cos(from), 0, Math.sin(from)];
  const b = [Math.cos(to) * Math.cos(turn), Math.cos(to) * Math.sin(turn), Math.sin(to)];
  const angle = 2 * Math.asin(Math.min(1, Math.hypot(a[0] - b[0], b[1], a[2] - b[2]) / 2));
  if (angle < 1e-12) return [lon1, lat1];
  const [x, y, z] = a.map((part, n) => part * Math.sin((1 - share) * angle) + b[n] * Math.sin(share * angle));
  return [lon1 + Math.atan2(y, x) / RADIANS, Math.atan2(z, Math.hypot(x, y)) / RADIANS];
}

/** The box around boxes, each taken on the copy of the world nearest to those before it. */
export function union(boxes: Bounds[]): Bounds | undefined {
  if (!boxes.length) return undefined;
  return boxes.reduce((all, box) => {
    const shift = 360 * Math.round((all[0] + all[2] - box[0] - box[2]) / 720);
    return [
      Math.min(all[0], box[0] + shift),
      Math.min(all[1], box[1]),
      Math.max(all[2], box[2] + shift),
      Math.max(all[3], box[3]),
    ];
  });
}
