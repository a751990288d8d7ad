import { useRef, useState } from "react";

import { api, data, inStudy, ofDataset } from "../../api/client";
import { refreshStudy, showError } from "../../api/queries";
import type { Dataset, ImportRequest, Outcome } from "../../api/types";
import { discardUploads, type Sent, uploadFiles } from "../../api/upload";
import { followJob, type Work } from "../../api/work";

/** One group of dropped files: a draft dataset to preview, or a problem. */
export interface Card {
  key: string;
  outcome: Outcome;
  dataset?: Dataset;
  /** The last reading that worked, whose settings stay on screen if a change to them fails. */
  earlier?: Dataset;
}

export type Dropped = File & { path?: string };

/** Takes dropped files through upload, reading and preview. Closing discards whatever was not added. */
export function useImports(study: string) {
  const [cards, setCards] = useState<Card[]>([]);
  const [work, setWork] = useState<Work>();
  const running = useRef<AbortController>(undefined);
  const uploads = useRef<string[]>([]);

  async function attempt(task: (signal: AbortSignal) => Promise<void>) {
    const { signal } = (running.current = new AbortController());
    try {
      await task(signal);
    } catch (error) {
      if (!signal.aborted) showError(error as Error);
    }
    setWork(undefined);
  }

  async function read(request: ImportRequest, signal: AbortSignal): Promise<Card[]> {
    setWork({ label: "Reading", share: 0 });
    const job = await data(api.POST("/api/studies/{study_id}/imports", { ...inStudy(study), body: request }));
    const done = await followJob(study, job.id, "Reading", setWork, signal);
    const fetched = (id: string) =>
      data(api.GET("/api/studies/{study_id}/datasets/{dataset_id}", ofDataset(study, id)));
    return Promise.all(
      (done.output.outcomes ?? []).map(async (outcome, n) => ({
        key: `${job.id}-${n}`,
        outcome,
        dataset: outcome.dataset ? await fetched(outcome.dataset) : undefined,
      })),
    );
  }

  const add = (files: Dropped[]) =>
    attempt(async (signal) => {
      const named = files.map((file) => ({ file, name: nameOf(file, files) }));
      const sent = await uploadFiles(study, named, setWork, signal);
      const failed = sent.filter(({ problem }) => problem).map(failedCard);
      setCards((cards) => [...cards, ...failed]);
      const ids = sent.flatMap(({ id }) => id ?? []);
      if (!ids.length) return;
      // Uploads are this dialog's to discard only once they have been read. Until then they wait for another try.
      const found = await read({ files: ids, draft: true }, signal);
      uploads.current.push(...ids);
      if (signal.aborted) return discard(found);
      setCards((cards) => [...cards, ...found]);
    });

  async function dropDraft({ dataset }: Card) {
    if (!dataset) return;
    const { path } = ofDataset(study, dataset.id).params;
    await api.DELETE("/api/studies/{study_id}/datasets/{dataset_id}", {
      params: { path, query: { keep_files: true } },
    });
  }

  const reread = (card: Card, change: Partial<ImportRequest>) =>
    attempt(async (signal) => {
      const [fresh] = await read({ ...card.outcome.reading, ...change, draft: true }, signal);
      const earlier = change.kind ? undefined : (card.dataset ?? card.earlier);
      setCards((cards) => cards.map((one) => (one.key === card.key ? { ...fresh, key: card.key, earlier } : one)));
      await dropDraft(card);
    });

  async function keepOnly(remaining: Card[]) {
    setCards(remaining);
    if (remaining.length) return;
    if (uploads.current.length) await discardUploads(study, uploads.current.splice(0));
  }

  /** For a reading that ended just as it was cancelled. */
  async function discard(late: Card[]) {
    await Promise.all(late.map(dropDraft));
    await keepOnly([]);
  }

  async function leaveOut(unwanted: Card[]) {
    setCards((cards) => cards.filter((card) => !unwanted.includes(card)));
    await Promise.all(unwanted.map(dropDraft));
    await keepOnly(cards.filter((card) => !unwanted.includes(card)));
    await refreshStudy(study);
  }

  const accept = () =>
    attempt(async () => {
      for (const { dataset } of cards) {
        if (!dataset) continue;
        await api.PATCH("/api/studies/{study_id}/datasets/{dataset_id}", {
          ...ofDataset(study, dataset.id),
          body: { draft: false },
        });
      }
      await refreshStudy(study);
      await keepOnly(cards.filter((card) => card.outcome.problem?.option));
    });

  function close() {
    running.current?.abort();
    leaveOut(cards).catch(showError);
  }

  return { cards, work, add, reread, accept, close, leaveOut: (card: Card) => leaveOut([card]).catch(showError) };
}

let failures = 0;

const failedCard = ({ name, problem }: Sent): Card => ({
  key: `failed-${failures++}`,
  outcome: { name, reading: { files: [] }, problem: { message: problem! } },
});

/** Files of one name from several folders keep their folder, which then names the animal. */
function nameOf(file: Dropped, all: Dropped[]): string {
  const shared = all.some((other) => other !== file && other.name === file.name);
  return shared && file.path ? file.path.split("/").slice(-2).join("/") : file.name;
}
