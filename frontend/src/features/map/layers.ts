import type { Dataset, Layer, Steps } from "../../api/types";
import { clamp } from "../../lib/search";
import type { OverlaySpec } from "../../render/scene";
import { plainOverlay } from "../../render/specs";
import type { LayerView } from "./view";

/** A grid's layer with every setting filled in. */
export interface MapLayer extends Layer {
  key: string;
  dataset: Dataset;
  look: Required<Omit<LayerView, "aggregate" | "frozen">> & Pick<LayerView, "aggregate" | "frozen">;
}

const calm = () => matchMedia("(prefers-reduced-motion: reduce)").matches;

/** Unless the user says otherwise, one vector is shown over one scalar: wind and sea temperature if they are there. */
export function mapLayers(
  datasets: Dataset[],
  views: Record<string, LayerView> = {},
  shown: string[] = [],
): MapLayer[] {
  const all = datasets.flatMap((dataset) =>
    (dataset.layers ?? []).map((layer) => ({ ...layer, dataset, key: `${dataset.id}/${layer.id}` })),
  );
  const scalars = all.filter((layer) => layer.kind === "scalar");
  const uploaded = scalars.filter(({ dataset }) => !dataset.job_id);
  // A result with a surface for each group would show only the top one, so it starts with its outlines alone.
  const made = scalars.filter(({ dataset }) => shown.includes(dataset.id));
  const usual = uploaded.find((layer) => layer.at_sea && layer.units === "°C") ?? uploaded[0];
  const scalar = made.length > 1 ? undefined : (made[0] ?? usual);
  const vector = all.find((layer) => layer.kind === "wind") ?? all.find((layer) => layer.kind !== "scalar");
  const coloured = scalars.some((layer) => views[layer.key]?.visible ?? layer === scalar);
  return all.map((layer) => {
    const view = views[layer.key] ?? {};
    const draw = view.draw ?? (calm() ? "arrows" : "particles");
    const max = view.max ?? layer.high;
    const min = view.min ?? layer.low;
    const look = {
      ...view,
      visible: view.visible ?? (layer === scalar || (layer === vector && !made.length)),
      opacity: view.opacity ?? (layer.kind !== "scalar" && !coloured ? 0.6 : 0.85),
      colormap: view.colormap ?? layer.colormap,
      scale: view.scale ?? "linear",
      min: view.scale === "log" && min <= 0 ? max / 100 : min,
      max,
      draw,
      shade: layer.kind === "scalar" || (view.shade ?? (!coloured && draw === "particles")),
    };
    const shared = all.some((other) => other !== layer && other.title === layer.title);
    return { ...layer, title: shared ? `${layer.title}: ${layer.dataset.name}` : layer.title, look };
  });
}

export function overlayOf(study: string, layer: MapLayer, steps: Steps | null, ramp: string[]): OverlaySpec {
  const { opacity, aggregate, frozen, colormap, min, max, scale, draw, shade } = layer.look;
  const along = scale === "log" ? Math.log : Number;
  const colourOf = (speed: number) =>
    ramp[Math.round(((along(clamp(speed, min, max)) - along(min)) / (along(max) - along(min))) * (ramp.length - 1))];
  return {
    ...plainOverlay(study, layer.dataset.id, layer),
    steps,
    opacity,
    aggregate,
    frozen,
    colours: shade ? { draw: "colours", colormap, min, max, scale } : undefined,
    flow: layer.kind === "scalar" ? undefined : { draw, high: max, colourOf },
  };
}
