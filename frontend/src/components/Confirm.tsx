import { Button, Group, Modal, Text } from "@mantine/core";

interface Props {
  title: string;
  text: string;
  action?: string;
  refusal?: string;
  opened?: boolean;
  onClose: () => void;
  onConfirm: () => void;
}

export function Confirm({ title, text, action = "Delete", refusal = "Keep it", opened = true, ...on }: Props) {
  return (
    <Modal opened={opened} onClose={on.onClose} title={title}>
      <Text size="sm">{text}</Text>
      <Group justify="end" mt="md">
        <Button variant="default" onClick={on.onClose} data-autofocus>
          {refusal}
        </Button>
        <Button
          color="red"
          onClick={() => {
            on.onConfirm();
            on.onClose();
          }}
        >
          {action}
        </Button>
      </Group>
    </Modal>
  );
}
