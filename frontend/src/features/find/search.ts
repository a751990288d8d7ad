import { keepPreviousData, useInfiniteQuery } from "@tanstack/react-query";
import { create } from "zustand";

import { api, data } from "../../api/client";
import type { Camera } from "../../leaflet/stage";
import { type Bounds, wrapLon } from "../../lib/geo";
import { clamp } from "../../lib/search";
import { CATEGORY_COLOURS } from "../../render/specs";

export interface Conditions {
  area: "anywhere" | "visible" | "box";
  start: string;
  end: string;
  species: string;
  kind: "" | "tracks" | "grid" | "shapes";
  visible?: Bounds;
  box?: Bounds;
  camera?: Camera;
}

/** Outlives the page, so that Back from a result finds the search as it was. */
export const useConditions = create<Conditions>(() => ({
  area: "anywhere",
  start: "",
  end: "",
  species: "",
  kind: "",
}));

export const colourOf = (hit: number) => CATEGORY_COLOURS[hit % CATEGORY_COLOURS.length];

/** A box on any copy of the world, as the server takes it. */
export function areaQuery([west, south, east, north]: Bounds) {
  const lons = east - west < 360 && { west: wrapLon(west), east: wrapLon(west) + east - west };
  return { ...lons, south: clamp(south, -90, 90), north: clamp(north, -90, 90) };
}

export function queryOf(conditions: Conditions) {
  const { area, start, end, species, kind } = conditions;
  const bounds = area !== "anywhere" && conditions[area];
  return {
    ...(bounds && areaQuery(bounds)),
    start: start || undefined,
    end: end || undefined,
    species: species.trim() || undefined,
    kind: kind || undefined,
  };
}

export const useHits = (query: ReturnType<typeof queryOf>) =>
  useInfiniteQuery({
    queryKey: ["search", query],
    queryFn: ({ pageParam: after, signal }) =>
      data(api.GET("/api/search", { params: { query: { ...query, after } }, signal })),
    initialPageParam: "",
    getNextPageParam: ({ next }) => next,
    placeholderData: keepPreviousData,
  });
