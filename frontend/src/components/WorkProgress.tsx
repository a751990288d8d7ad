import { Progress, Text } from "@mantine/core";

import type { Work } from "../api/work";

export function WorkProgress({ work }: { work: Work }) {
  return (
    <div style={{ flex: 1 }} role="status">
      <Text size="sm">{work.label}</Text>
      <Progress value={Math.max(3, 100 * work.share)} aria-label="Progress" />
    </div>
  );
}
