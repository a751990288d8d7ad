import { cancelJob, waitForJob } from "./queries";

/** What a long task is doing, and how far it has got, from 0 to 1. */
export interface Work {
  label: string;
  share: number;
}

export const WAITING = "The server does not answer. Waiting for it, to go on from here";

/** Waits for a job that belongs to a dialog. The signal is that dialog's Cancel, and cancels the job. */
export async function followJob(
  study: string,
  id: string,
  label: string,
  onWork: (work: Work) => void,
  signal: AbortSignal,
) {
  let share = 0;
  try {
    return await waitForJob(study, id, {
      signal,
      onWait: () => onWork({ label: WAITING, share }),
      onProgress: (job) => {
        share = job.progress;
        onWork({ label: job.state === "queued" ? "Waiting for a worker" : job.message || label, share });
      },
    });
  } catch (error) {
    if (signal.aborted) await cancelJob(study, id);
    throw error;
  }
}
