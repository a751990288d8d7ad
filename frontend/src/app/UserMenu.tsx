import { Button, Menu, Text } from "@mantine/core";
import { IconUserCircle } from "@tabler/icons-react";
import { useMutation } from "@tanstack/react-query";
import { Link } from "wouter";

import { api } from "../api/client";
import { restart, useAccount } from "../api/session";

export function UserMenu() {
  const { name, admin } = useAccount().data!;
  const signOut = useMutation({ mutationFn: () => api.DELETE("/api/me/session"), onSuccess: () => restart("/") });
  const pages = { account: "Account", find: "Find data", bin: "Bin", ...(admin && { admin: "Admin" }) };
  return (
    <Menu position="bottom-end" width={180}>
      <Menu.Target>
        <Button
          variant="subtle"
          color="gray"
          c="var(--mantine-color-text)"
          size="compact-sm"
          leftSection={<IconUserCircle size={18} />}
          aria-label={`User menu: ${name}`}
        >
          <Text inherit truncate maw={140}>
            {name}
          </Text>
        </Button>
      </Menu.Target>
      <Menu.Dropdown>
        {Object.entries(pages).map(([path, title]) => (
          <Menu.Item key={path} component={Link} href={`~/${path}`}>
            {title}
          </Menu.Item>
        ))}
        <Menu.Divider />
        <Menu.Item onClick={() => signOut.mutate()}>Sign out</Menu.Item>
      </Menu.Dropdown>
    </Menu>
  );
}
