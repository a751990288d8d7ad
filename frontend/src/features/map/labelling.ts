import { create } from "zustand";

import { api, data, inStudy } from "../../api/client";
import { queryClient, refreshStudy, showError } from "../../api/queries";
import { accountQuery } from "../../api/session";
import type { Stretch } from "../../api/types";
import { setView } from "./view";

interface Labelling {
  active: boolean;
  lasso: boolean;
  /** The behaviour that strokes lay down; "" rubs out. Undefined until one is named. */
  label?: string;
  /** Behaviours named here that no stroke may have used yet. */
  named: string[];
  author: string;
  /** The time that `[` marked. */
  mark?: number;
  /** This page's own strokes, which are all that it undoes. */
  strokes: { study: string; stroke: string }[];
}

const AUTHOR = "wingtrace-author";

export const useLabelling = create<Labelling>(() => ({
  active: false,
  lasso: false,
  named: [],
  author: localStorage.getItem(AUTHOR) ?? "",
  strokes: [],
}));

export function setAuthor(author: string) {
  localStorage.setItem(AUTHOR, author);
  useLabelling.setState({ author });
}

export async function labelStretches(study: string, stretches: Stretch[]) {
  const { label, author: typed } = useLabelling.getState();
  // The typed name stays in a browser that others may share, so an account's labels take its own name.
  const author = queryClient.getQueryData(accountQuery.queryKey)?.login ? "" : typed;
  try {
    if (label === undefined) throw new Error("Name a behaviour first.");
    if (!stretches.length) throw new Error("There is no fix of the animals on show in there.");
    const body = stretches.map((stretch) => ({ ...stretch, label, author }));
    const { stroke } = await data(api.POST("/api/studies/{study_id}/labels", { ...inStudy(study), body }));
    useLabelling.setState(({ strokes }) => ({ strokes: [...strokes, { study, stroke }] }));
    await refreshStudy(study);
    setView({ colourBy: "label" });
  } catch (error) {
    showError(error as Error);
  }
}

export function labelPeriod(study: string, individual: string, a: number, b: number) {
  const [start, end] = [Math.floor(Math.min(a, b)), Math.ceil(Math.max(a, b))].map((time) =>
    new Date(time).toISOString(),
  );
  return labelStretches(study, [{ individual, start, end }]);
}

export async function undoStroke(study: string) {
  const last = useLabelling.getState().strokes.findLast((one) => one.study === study);
  if (!last) return;
  await api.DELETE("/api/studies/{study_id}/labels/{stroke}", {
    params: { path: { study_id: study, stroke: last.stroke } },
  });
  useLabelling.setState(({ strokes }) => ({ strokes: strokes.filter((one) => one !== last) }));
  await refreshStudy(study);
}
