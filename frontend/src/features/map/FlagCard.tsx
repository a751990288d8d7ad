import { Button, CloseButton, Group, Paper, Text } from "@mantine/core";
import { useMutation } from "@tanstack/react-query";

import { overrule } from "../../api/edits";
import { useCanEdit } from "../../api/roles";
import { formatInZone } from "../../lib/zones";
import type { FlaggedFix } from "../../render/scene";
import type { Model } from "./useModel";

/** Why a fix is left out, and the way to put it back. */
export function FlagCard({ model, fix, onClose }: { model: Model; fix: FlaggedFix; onClose: () => void }) {
  const restore = useMutation({ mutationFn: () => overrule(model.study, fix, true), onSuccess: onClose });
  const canEdit = useCanEdit();
  return (
    <Paper className="flag-card" shadow="md" p="sm" role="dialog" aria-label="Flagged fix">
      <Group justify="space-between" wrap="nowrap">
        <Text size="sm" fw={600}>
          {fix.individual}, {formatInZone(Date.parse(fix.time), model.zone)}
        </Text>
        <CloseButton size="sm" aria-label="Close" onClick={onClose} />
      </Group>
      <Text size="sm">Flagged: {fix.flag}.</Text>
      {canEdit && (
        <Button size="xs" mt="xs" loading={restore.isPending} onClick={() => restore.mutate()}>
          Put it back in use
        </Button>
      )}
    </Paper>
  );
}
