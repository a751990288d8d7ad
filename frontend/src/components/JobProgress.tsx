import { Button, Group, Progress, Text } from "@mantine/core";
import { useMutation } from "@tanstack/react-query";

import { cancelJob } from "../api/queries";
import { useCanEdit } from "../api/roles";
import type { Job } from "../api/types";
import { formatDuration } from "../lib/format";

/** `asOf` is when the job was last fetched. */
export function JobProgress({ study, job, asOf }: { study: string; job: Job; asOf: number }) {
  const cancel = useMutation({ mutationFn: () => cancelJob(study, job.id) });
  const canEdit = useCanEdit();
  const spent = job.started ? asOf - Date.parse(job.started) : 0;
  // Any sooner, loading and compiling would make up most of the time spent.
  const left =
    job.progress > 0.1 && spent > 5000
      ? `, about ${formatDuration((spent * (1 - job.progress)) / job.progress)} left`
      : "";
  return (
    <Group wrap="nowrap" align="end">
      <div style={{ flex: 1 }}>
        <Text size="sm" mb={4}>
          {job.state === "queued" ? "Waiting for a worker" : `${job.message || "Working"}${left}`}
        </Text>
        <Progress value={Math.max(3, 100 * job.progress)} aria-label="Progress" />
      </div>
      {canEdit && (
        <Button size="xs" variant="default" onClick={() => cancel.mutate()}>
          Cancel
        </Button>
      )}
    </Group>
  );
}
