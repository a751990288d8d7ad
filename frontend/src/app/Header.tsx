import {
  ActionIcon,
  Badge,
  Button,
  Group,
  Popover,
  Stack,
  Text,
  useComputedColorScheme,
  useMantineColorScheme,
} from "@mantine/core";
import { useDocumentTitle } from "@mantine/hooks";
import { IconEye, IconHourglass, IconMoon, IconSun } from "@tabler/icons-react";
import { useEffect, useRef } from "react";
import { Link, useLocation } from "wouter";

import { refreshStudy, useJobs } from "../api/queries";
import { isActive, type Study } from "../api/types";
import { JobProgress } from "../components/JobProgress";
import logo from "../components/logo.svg";
import { count } from "../lib/format";
import { StudyMenu } from "./StudyMenu";
import { UserMenu } from "./UserMenu";

const PAGES = { "": "Map", data: "Data", analyses: "Analyses", flights: "Flights" };

export function Header({ study, studies }: { study?: Study; studies: Study[] }) {
  const dark = useComputedColorScheme() === "dark";
  const { toggleColorScheme } = useMantineColorScheme();
  useDocumentTitle(study ? `${study.name} · Wingtrace` : "Wingtrace");
  return (
    <Group component="header" px="sm" gap="xs" wrap="nowrap">
      <Group renderRoot={(props) => <Link {...props} href="~/" />} gap="xs" wrap="nowrap" c="inherit" td="none">
        <img src={logo} alt="" width={24} height={24} />
        <Text component="h1" fw={650}>
          Wingtrace
        </Text>
      </Group>
      <StudyMenu study={study} studies={studies} />
      {study && <StudyTabs />}
      <div style={{ flex: 1 }} />
      {study?.role === "viewer" && (
        <Badge
          variant="default"
          tt="none"
          fw={500}
          flex="none"
          leftSection={<IconEye size={14} />}
          title="An owner of this study can make you an editor."
        >
          View only
        </Badge>
      )}
      {study && <RunningJobs study={study.id} />}
      <ActionIcon
        variant="subtle"
        color="gray"
        onClick={toggleColorScheme}
        aria-label={dark ? "Light theme" : "Dark theme"}
      >
        {dark ? <IconSun size={18} /> : <IconMoon size={18} />}
      </ActionIcon>
      <UserMenu />
    </Group>
  );
}

function StudyTabs() {
  const page = useLocation()[0].split("/")[1];
  return (
    <Group component="nav" gap={2} ml="md" wrap="nowrap">
      {Object.entries(PAGES).map(([path, name]) => (
        <Button
          key={path}
          component={Link}
          href={`/${path}`}
          size="compact-sm"
          px="sm"
          variant={path === page ? "light" : "subtle"}
          color={path === page ? undefined : "gray"}
          c="var(--mantine-color-text)"
          aria-current={path === page && "page"}
        >
          {name}
        </Button>
      ))}
    </Group>
  );
}

function RunningJobs({ study }: { study: string }) {
  const { data: jobs, dataUpdatedAt } = useJobs(study);
  const active = jobs?.filter(isActive) ?? [];
  // A job that has ended, perhaps one from a notebook, may have brought new datasets.
  const [running, ended] = [active.length, jobs && jobs.length - active.length];
  const seen = useRef({ running, ended });
  useEffect(() => {
    const before = seen.current;
    if (before.ended !== undefined && (ended !== before.ended || running < before.running)) void refreshStudy(study);
    seen.current = { running, ended };
  }, [study, running, ended]);
  if (!active.length) return null;
  return (
    <Popover position="bottom-end" width={360} shadow="md">
      <Popover.Target>
        {/* No spinner: without a GPU, turning one takes a fifth of a core from the job. */}
        <Button variant="subtle" size="compact-sm" leftSection={<IconHourglass size={14} />}>
          {count(active.length, "job")}
        </Button>
      </Popover.Target>
      <Popover.Dropdown>
        <Stack>
          {active.map((job) => (
            <JobProgress key={job.id} study={study} job={job} asOf={dataUpdatedAt} />
          ))}
        </Stack>
      </Popover.Dropdown>
    </Popover>
  );
}
