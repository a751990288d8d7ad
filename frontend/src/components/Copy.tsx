import { Button, Group, Textarea } from "@mantine/core";
import { IconCopy } from "@tabler/icons-react";
import { useMutation } from "@tanstack/react-query";

import { copyText } from "../lib/clipboard";

export function CopyButton({ value, size = "xs" }: { value: string; size?: "xs" | "sm" }) {
  const copy = useMutation({
    mutationFn: async () => {
      if (!(await copyText(value))) throw new Error("The browser will not copy it. Select the text and copy that.");
    },
    onSuccess: () => void setTimeout(() => copy.reset(), 1500),
  });
  return (
    <Button
      size={size}
      variant="default"
      flex="none"
      leftSection={<IconCopy size={14} />}
      onClick={() => copy.mutate()}
    >
      {copy.isSuccess ? "Copied" : "Copy"}
    </Button>
  );
}

/** Text to take away, with the button or by selecting it. */
export function CopyField({ label, value }: { label: string; value: string }) {
  return (
    <Group gap="xs" align="end" wrap="nowrap">
      <Textarea
        label={label}
        value={value}
        readOnly
        autosize
        flex={1}
        spellCheck={false}
        styles={{ input: { fontFamily: "var(--mantine-font-family-monospace)", fontSize: 13 } }}
        onFocus={({ target }) => target.select()}
      />
      <CopyButton value={value} size="sm" />
    </Group>
  );
}
