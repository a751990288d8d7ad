import { count } from "../lib/format";
import { api, ApiError, inStudy } from "./client";
import { isOutage } from "./patience";
import { createUpload, hashFile, sendRest } from "./tus";
import { WAITING, type Work } from "./work";

const AT_ONCE = 4;
const REPORT_EVERY_MS = 100;

export interface Sent {
  name: string;
  /** Set once the server has all of the file. */
  id?: string;
  problem?: string;
}

export const discardUploads = (study: string, ids: string[]) =>
  api.POST("/api/studies/{study_id}/uploads/discard", { ...inStudy(study), body: ids });

/**
 * Hashes files and sends them. One that fails does not stop the others, and what has arrived of it stays on the
 * server for the next try. The signal is the user's Cancel, which alone removes anything.
 */
export async function uploadFiles(
  study: string,
  files: { file: File; name: string }[],
  onWork: (work: Work) => void,
  signal: AbortSignal,
): Promise<Sent[]> {
  const sent: Sent[] = files.map(({ name }) => ({ name }));
  const [hashes, begun]: string[][] = [[], []];
  const total = files.reduce((sum, { file }) => sum + file.size, 1);
  let lost: Error | undefined;

  async function phase(verb: string, task: (n: number, watch: Parameters<typeof hashFile>[1]) => Promise<unknown>) {
    const [label, bytes] = [`${verb} ${count(files.length, "file")}`, files.map(() => 0)];
    const report = (label: string) => onWork({ label, share: bytes.reduce((a, b) => a + b) / total });
    let reported = 0;
    report(label);
    const queue = files.keys();
    const worker = async () => {
      for (const n of queue) {
        if (signal.aborted || sent[n].problem) continue;
        const onProgress = (done: number) => {
          bytes[n] = done;
          if (signal.aborted || Date.now() - reported < REPORT_EVERY_MS) return;
          reported = Date.now();
          report(label);
        };
        try {
          if (lost) throw lost;
          await task(n, { signal, onProgress, onWait: () => report(WAITING) });
        } catch (error) {
          if (isOutage(error)) lost = error as Error;
          sent[n].problem = explain(error as Error, files[n].name);
        }
      }
    };
    await Promise.all(Array.from({ length: AT_ONCE }, worker));
  }

  await phase("Checking", async (n, watch) => (hashes[n] = await hashFile(files[n].file, watch)));
  await phase("Uploading", async (n, watch) => {
    const { file, name } = files[n];
    const id = await createUpload(study, name, file.size, hashes[n], watch);
    begun.push(id);
    await sendRest(study, id, file, watch);
    sent[n].id = id;
  });
  if (signal.aborted && begun.length) await discardUploads(study, begun);
  signal.throwIfAborted();
  return sent;
}

function explain(error: Error, name: string): string {
  if (isOutage(error))
    return `${name}: the server has not answered for ten minutes. Check that it is running, and add the file again.`;
  if (error instanceof ApiError && error.status === 404)
    return `${name}: the server no longer has this upload or its study. Add the file again.`;
  return error.message;
}
