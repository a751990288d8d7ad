import { Modal, Stack, Text } from "@mantine/core";

import { CopyField } from "../../components/Copy";
import { formatMoment } from "../../lib/format";

export interface NewLink {
  name: string;
  link: string;
  expires: string | null;
}

export function LinkDialog({ title, made, onClose }: { title: string; made: NewLink; onClose: () => void }) {
  return (
    <Modal opened onClose={onClose} title={`${title} for ${made.name}`} size="xl" closeOnClickOutside={false}>
      <Stack>
        <Text size="sm">
          Send it to them yourself, and to nobody else. It works once, until {formatMoment(made.expires)}, and is not
          shown again.
        </Text>
        <CopyField label="Link" value={made.link} />
      </Stack>
    </Modal>
  );
}
