import { Alert, Button, Group, Stack } from "@mantine/core";
import { useMutation } from "@tanstack/react-query";
import type { ReactNode } from "react";

interface Props {
  /** The button's text. */
  action: string;
  /** Gets the values of the named fields. What it throws is shown in the form. */
  submit: (fields: Record<string, string>) => Promise<unknown>;
  /** Whether the fields and the button share one line. */
  row?: boolean;
  children: ReactNode;
}

export function Form({ action, submit, row, children }: Props) {
  const { mutate, error, isPending } = useMutation({ mutationFn: submit, meta: { showsError: true }, gcTime: 0 });
  const button = (
    <Button type="submit" loading={isPending} flex="none">
      {action}
    </Button>
  );
  return (
    <form
      style={{ width: "100%", textAlign: "start" }}
      onSubmit={(event) => {
        event.preventDefault();
        const form = event.currentTarget;
        mutate(Object.fromEntries(new FormData(form)) as Record<string, string>, { onSuccess: () => form.reset() });
      }}
    >
      <Stack gap="sm">
        {row ? (
          <Group gap="xs" align="end" wrap="nowrap">
            {children}
            {button}
          </Group>
        ) : (
          children
        )}
        {error && (
          <Alert color="red" p="xs">
            {error.message}
          </Alert>
        )}
        {!row && <div>{button}</div>}
      </Stack>
    </form>
  );
}
