import { Button, Group, Text } from "@mantine/core";
import { Link } from "wouter";

import { useAnalyses } from "../../api/queries";
import type { Job } from "../../api/types";
import { toAddress } from "../../lib/address";
import { fieldsOf } from "../../lib/fields";

/** Links to the other analyses that take the model which a job has made. */
export function ModelUses({ job, model }: { job: Job; model: string }) {
  const uses = (useAnalyses().data ?? []).flatMap((analysis) =>
    fieldsOf(analysis)
      .filter(({ made_by }) => made_by === job.name && analysis.name !== job.name)
      .map(({ name }) => ({ ...analysis, field: name })),
  );
  return (
    uses.length > 0 && (
      <Group gap="xs">
        <Text size="sm">Go on with it:</Text>
        {uses.map(({ name, question, field }) => (
          <Button
            key={name}
            size="xs"
            variant="default"
            component={Link}
            href={`/${name}#${toAddress({ [field]: model })}`}
          >
            {question}
          </Button>
        ))}
      </Group>
    )
  );
}
