import { Center, Group, Stack, Text, Title } from "@mantine/core";
import type { ReactNode } from "react";

import logo from "../../components/logo.svg";

/** The frame of the screens that come before the app. */
export function Door({ title, children }: { title: string; children: ReactNode }) {
  return (
    <Center component="main" mih="100dvh" p="md">
      <Stack w={360}>
        <Group gap="xs">
          <img src={logo} alt="" width={28} height={28} />
          <Text component="h1" fw={650} size="lg">
            Wingtrace
          </Text>
        </Group>
        <Title order={2} size="h3">
          {title}
        </Title>
        {children}
      </Stack>
    </Center>
  );
}
