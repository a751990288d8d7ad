import { create } from "zustand";

import { fromHash } from "../../lib/address";
import type { ColourMap } from "../../api/types";
import type { Camera } from "../../leaflet/stage";
import type { ProjectionName } from "../../lib/projections";

export interface LayerView {
  visible?: boolean;
  opacity?: number;
  colormap?: ColourMap;
  min?: number;
  max?: number;
  scale?: "linear" | "log";
  aggregate?: "day" | "month" | "all";
  /** The time at which it is held while the clock runs on. */
  frozen?: number;
  draw?: "arrows" | "particles";
  /** Whether a vector's speed is also shown as colour. */
  shade?: boolean;
}

/** What the user has chosen to see. Whatever is absent takes a default that suits the data. Durations are in ms. */
export interface View {
  camera?: Camera;
  time?: number;
  aligned?: boolean;
  /** Data time for each real second. */
  rate?: number;
  /** 0 for every fix. */
  interval?: number;
  /** 0 for the whole track. */
  tail?: number;
  /** 0 for each animal's own limit. */
  gap?: number;
  routes?: boolean;
  tracks?: string[];
  hidden?: string[];
  colourBy?: string;
  selected?: string;
  follow?: boolean;
  plots?: string[];
  layers?: Record<string, LayerView>;
  /** The grids and shapes from analyses that are shown unless `layers` says otherwise. */
  shown?: string[];
  flagged?: boolean;
  base?: string;
  projection?: ProjectionName;
  /** The IANA time zone in which times are shown. */
  zone?: string;
}

export const useView = create<View>(() => ({}));
export const setView = (change: View) => useView.setState(change);

export function setLayer(key: string, change: LayerView) {
  useView.setState(({ layers }) => ({ layers: { ...layers, [key]: { ...layers?.[key], ...change } } }));
}

/** Each of DRAWN_LAYERS is switched on by its own key. */
export const isOn = (view: View, key: string) => Boolean((view as Record<string, unknown>)[key]);

/** A link that was cut short in an email gives what is left of it. */
export const fromAddress = (hash: string) => fromHash(hash) as View;
