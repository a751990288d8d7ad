import { useState } from "react";

import { api } from "../../api/client";
import { useChange } from "../../api/queries";
import type { ServerStatus } from "../../api/types";
import { Confirm } from "../../components/Confirm";
import { Hint, Listing, Panel } from "../../components/Page";
import { RowButton } from "../../components/RowButton";
import { formatMoment } from "../../lib/format";
import { refreshAdmin } from "./queries";

export function Workers({ status: { workers } }: { status: ServerStatus }) {
  return (
    <Panel title="Workers">
      <Listing
        columns={["Name", "Running", "Room for", "Since"]}
        rows={workers.map(({ name, running, slots, since }) => ({
          key: `${name} ${since}`,
          cells: [name, running, `${slots} importing, ${slots} analysing`, formatMoment(since)],
        }))}
      />
      {!workers.length && <Hint>None is running.</Hint>}
    </Panel>
  );
}

export function Queue({ status: { jobs } }: { status: ServerStatus }) {
  const [cancelling, setCancelling] = useState<(typeof jobs)[number]>();
  const change = useChange(refreshAdmin);
  return (
    <Panel title="Queue">
      <Listing
        columns={["Job", "Of", "State", "Worker", "Submitted"]}
        rows={jobs.map((job) => ({
          key: job.id,
          cells: [
            job.name,
            job.user,
            job.state === "queued" ? "Queued" : `Running, ${Math.round(100 * job.progress)}%`,
            job.worker,
            formatMoment(job.created),
          ],
          actions: (
            <RowButton of={`${job.name} of ${job.user}`} onClick={() => setCancelling(job)}>
              Cancel
            </RowButton>
          ),
        }))}
      />
      {!jobs.length && <Hint>No job is running or waiting.</Hint>}
      {cancelling && (
        <Confirm
          title={`Cancel ${cancelling.name}?`}
          text={`Its work so far is lost, and ${cancelling.user} sees that an admin cancelled it.`}
          action="Cancel the job"
          refusal="Let it run"
          onClose={() => setCancelling(undefined)}
          onConfirm={() =>
            change.mutate(() =>
              api.POST("/api/admin/jobs/{job_id}/cancel", { params: { path: { job_id: cancelling.id } } }),
            )
          }
        />
      )}
    </Panel>
  );
}
