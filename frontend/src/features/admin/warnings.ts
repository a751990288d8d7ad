import type { ServerStatus } from "../../api/types";
import { DAY, formatBytes, formatDuration } from "../../lib/format";

const BACK_UP = "Run wingtrace backup on the server, and keep the copy on another machine.";

/** What needs an admin's attention at the time `now`. A grave one is stopping work already. */
export function warningsOf(status: ServerStatus, now: number): { text: string; grave?: boolean }[] {
  const age = status.last_backup ? now - Date.parse(status.last_backup) : undefined;
  return [
    !status.queue_answers && {
      grave: true,
      text: `The queue (${status.queue}) does not answer, so jobs may not start. Check that it is running.`,
    },
    !status.workers.length && {
      grave: true,
      text: "No worker is running, so imports and analyses wait. Start one with wingtrace worker.",
    },
    status.free_bytes < Math.min(status.disk_bytes / 10, 100e9) && {
      text: `The disk has only ${formatBytes(status.free_bytes)} free. Add room, or ask owners to empty their bins.`,
    },
    age === undefined && { text: `This server has never been backed up. ${BACK_UP}` },
    age !== undefined && age > 7 * DAY && { text: `The last backup was ${formatDuration(age)} ago. ${BACK_UP}` },
  ].filter((warning) => warning !== false);
}
