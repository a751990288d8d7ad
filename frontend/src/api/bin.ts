import { api, inStudy } from "./client";
import type { BinItem } from "./types";

type Item = Pick<BinItem, "kind" | "id" | "study_id">;

export const restore = ({ kind, id: item_id, study_id }: Item) =>
  kind === "study"
    ? api.POST("/api/studies/{study_id}/bin/study/restore", inStudy(study_id))
    : api.POST("/api/studies/{study_id}/bin/{kind}/{item_id}/restore", {
        params: { path: { study_id, kind, item_id } },
      });

export const removeForGood = ({ kind, id: item_id, study_id }: Item) =>
  kind === "study"
    ? api.DELETE("/api/studies/{study_id}/bin/study", inStudy(study_id))
    : api.DELETE("/api/studies/{study_id}/bin/{kind}/{item_id}", { params: { path: { study_id, kind, item_id } } });
