import { Alert, Paper, SimpleGrid, Text } from "@mantine/core";
import { IconAlertTriangle } from "@tabler/icons-react";

import type { ServerStatus } from "../../api/types";
import { count, formatBytes, formatMoment } from "../../lib/format";
import { warningsOf } from "./warnings";

export function Health({ status, asOf }: { status: ServerStatus; asOf: number }) {
  const facts = {
    Disk: `${formatBytes(status.free_bytes)} free of ${formatBytes(status.disk_bytes)}`,
    "Last backup": formatMoment(status.last_backup),
    Jobs: `${count(status.workers.length, "worker")}, ${status.running} running, ${status.queued} queued`,
    [`Wingtrace ${status.version}`]: `${status.database}, queue in ${status.queue}`,
  };
  return (
    <>
      {warningsOf(status, asOf).map(({ text, grave }) => (
        <Alert key={text} color={grave ? "red" : "yellow"} p="sm" icon={<IconAlertTriangle />}>
          {text}
        </Alert>
      ))}
      <SimpleGrid cols={{ base: 2, md: 4 }}>
        {Object.entries(facts).map(([name, value]) => (
          <Paper key={name} withBorder p="sm">
            <Text size="xs" c="dimmed">
              {name}
            </Text>
            <Text size="sm" fw={600}>
              {value}
            </Text>
          </Paper>
        ))}
      </SimpleGrid>
    </>
  );
}
