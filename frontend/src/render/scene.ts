import type { Query } from "../api/client";
import type { Steps } from "../api/types";
import type { DrawnLayer } from "./drawnLayers";

/** Everything that the renderer draws, apart from the time and the view. */
export interface Scene {
  tracks: TrackSpec[];
  overlays: OverlaySpec[];
  /** Whether the clock counts from each animal's first fix. */
  aligned: boolean;
  /** In milliseconds; Infinity draws each track from its start. */
  tail: number;
  routes: boolean;
  selected?: string;
  shapes?: ShapeSpec[];
  flagged?: FlaggedFix[];
  drawn?: DrawnLayer[];
  dark: boolean;
  /** False over an online base map, which has its own land. */
  land: boolean;
}

export interface ShapeSpec {
  title: string;
  features: GeoJSON.Feature<GeoJSON.Geometry, { name: string }>[];
  /** The names that have colours of their own; none if all the shapes share one. */
  names: string[];
  colourOf: (name: string) => string;
}

export interface FlaggedFix {
  individual: string;
  time: string;
  lon: number;
  lat: number;
  flag: string;
}

export interface AnimalSpec {
  name: string;
  start: number;
  end: number;
  hidden: boolean;
  /** An index into the palette, used when no column gives the colour. */
  colour: number;
}

export interface TrackSpec {
  path: string;
  /** Changes when edits change the fixes or the animals. */
  version?: string;
  /** The sampling interval, the gap limit and the column to colour by. */
  query: Query;
  fixes: number;
  animals: AnimalSpec[];
  palette: string[];
  /** Whether the column is a radius in metres, drawn as a ring: the spread of a group around its centroid. */
  rings?: boolean;
  /** From a value of the column to an index into the palette. */
  colourOf?: (value: number) => number;
}

export interface OverlaySpec {
  key: string;
  path: string;
  /** Null for a static layer. */
  steps: Steps | null;
  aggregate?: "day" | "month" | "all";
  frozen?: number;
  opacity: number;
  atSea: boolean;
  /** The look of its colour tiles; absent if it has none. */
  colours?: Query;
  flow?: { draw: "arrows" | "particles"; high: number; colourOf: (speed: number) => string };
}

export interface Clock {
  time: number;
  /** Milliseconds of the data for each real millisecond: negative in reverse, 0 when paused. */
  speed: number;
}
