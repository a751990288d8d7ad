import { api, data, ofDataset } from "../../api/client";
import { showError } from "../../api/queries";
import { LassoLayer } from "../../components/LassoLayer";
import { toLonLat, type Viewport } from "../../render/viewport";
import { labelStretches, useLabelling } from "./labelling";
import type { Model } from "./useModel";

/** Covers the map while the lasso is chosen. What it encloses of the animals on show gets the label. */
export function Lasso({ model: { study, tracks, scene }, viewport }: { model: Model; viewport: () => Viewport }) {
  const chosen = useLabelling(({ active, lasso }) => active && lasso);
  if (!chosen) return null;
  async function label(outline: [number, number][]) {
    const found = tracks.map(({ id }, n) => {
      const animals = scene.tracks[n].animals.flatMap(({ hidden }, index) => (hidden ? [] : [index]));
      return data(
        api.POST("/api/studies/{study_id}/datasets/{dataset_id}/lasso", {
          ...ofDataset(study, id),
          body: { outline, animals },
        }),
      );
    });
    await labelStretches(study, (await Promise.all(found)).flat());
  }
  return (
    <LassoLayer
      onDrawn={(points) =>
        points.length > 2 && label(points.map(([x, y]) => toLonLat(viewport(), x, y))).catch(showError)
      }
    />
  );
}
