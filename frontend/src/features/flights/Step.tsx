import { Button, Group, NativeSelect, Paper, Stack, ThemeIcon, Title } from "@mantine/core";
import { IconCheck } from "@tabler/icons-react";
import { type ReactNode, use } from "react";

import type { Dataset } from "../../api/types";
import { ChooseFiles } from "../../components/AddDataButton";
import { Hint } from "../../components/Page";
import { formatTime } from "../../lib/format";

interface StepProps {
  number: number;
  done: boolean;
  title: string;
  text: ReactNode;
  aside?: ReactNode;
  children: ReactNode;
}

export function Step({ number, done, title, text, aside, children }: StepProps) {
  return (
    <Paper withBorder p="sm" component="section" aria-label={`Step ${number}`}>
      <Group align="start" wrap="nowrap">
        <ThemeIcon radius="xl" variant={done ? "filled" : "default"}>
          {done ? <IconCheck size={16} role="img" aria-label="Done" /> : number}
        </ThemeIcon>
        <Stack gap={6} flex={1}>
          <Title order={3} size="h5">
            {title}
          </Title>
          <Hint>{text}</Hint>
          <Group gap="xs">{children}</Group>
        </Stack>
        {aside}
      </Group>
    </Paper>
  );
}

interface ChoiceProps {
  label: string;
  options: Dataset[];
  value?: string;
  more?: { value: string; label: string }[];
  onChange: (id: string) => void;
}

function labelOf({ name, rig, created }: Dataset, among: Dataset[]): string {
  const alike = among.filter((other) => other.name === name).length > 1;
  return (rig ? `Saved rig: ${name}` : name) + (alike ? `, added ${formatTime(created, "minute")} UTC` : "");
}

/** Of one dataset. With none to choose from, it is nothing. */
export const Choice = ({ label, options, value, more = [], onChange }: ChoiceProps) =>
  options.length > 0 && (
    <NativeSelect
      size="xs"
      w={260}
      aria-label={label}
      data={[...options.map((one) => ({ value: one.id, label: labelOf(one, options) })), ...more]}
      value={value}
      onChange={({ target }) => onChange(target.value)}
    />
  );

export const AddFiles = ({ main, children }: { main: boolean; children: string }) => (
  <Button size="xs" variant={main ? "filled" : "default"} onClick={use(ChooseFiles)}>
    {children}
  </Button>
);
