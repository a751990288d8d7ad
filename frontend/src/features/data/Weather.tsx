import { Accordion, Alert, Button, Code, Group, Loader, Modal, Stack, Text } from "@mantine/core";
import { useDisclosure } from "@mantine/hooks";
import { IconDownload, IconWind } from "@tabler/icons-react";
import { useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";

import { api, data, inStudy } from "../../api/client";
import { useDatasets } from "../../api/queries";
import { useCanEdit } from "../../api/roles";
import type { components } from "../../api/schema";
import { hasTracks } from "../../api/types";
import { CopyButton } from "../../components/Copy";
import { formatBytes, formatPosition } from "../../lib/format";

const QUANTITIES = { sst: "Sea temperature", wind: "Wind" };

export function WeatherButton({ study }: { study: string }) {
  const [opened, { open, close }] = useDisclosure();
  const { data: datasets } = useDatasets(study);
  if (!useCanEdit() || !datasets?.some(hasTracks)) return null;
  return (
    <>
      <Button variant="default" ml="auto" leftSection={<IconWind size={16} />} onClick={open}>
        Get the weather
      </Button>
      <Modal opened={opened} onClose={close} title="Get the weather" size="xl">
        <Requests study={study} />
      </Modal>
    </>
  );
}

function Requests({ study }: { study: string }) {
  const { data: weather, error } = useQuery({
    queryKey: ["study", study, "weather"],
    queryFn: () => data(api.GET("/api/studies/{study_id}/weather", inStudy(study))),
  });
  if (error) return <Alert color="red">{error.message}</Alert>;
  if (!weather) return <Loader size="sm" aria-label="Loading" />;
  const [west, south, east, north] = weather.box;
  const area =
    east - west === 360
      ? `every longitude from latitude ${south}° to ${north}°`
      : `${formatPosition(west, south, 0)} to ${formatPosition(east, north, 0)}`;
  return (
    <Stack gap="sm">
      <Text size="sm">
        These cover your tracks, with a margin: {area}. Download the files, then drop them on this page together.
      </Text>
      <Accordion variant="contained" defaultValue={weather.seasons[0].start}>
        {weather.seasons.map((season) => (
          <Accordion.Item key={season.start} value={season.start}>
            <Accordion.Control>
              {season.start} to {season.end}
            </Accordion.Control>
            <Accordion.Panel>
              <Season season={season} />
            </Accordion.Panel>
          </Accordion.Item>
        ))}
      </Accordion>
    </Stack>
  );
}

function Season({ season }: { season: components["schemas"]["WeatherSeason"] }) {
  const { era5 } = season;
  return (
    <Stack gap="sm">
      {season.notes.length > 0 && <Alert color="yellow">{season.notes.join(" ")}</Alert>}
      {season.links.map((link) => (
        <Offer
          key={link.url}
          title={QUANTITIES[link.quantity]}
          about={`${link.title}, from NOAA, ${link.start} to ${link.end}`}
          bytes={link.bytes}
        >
          <Button
            component="a"
            href={link.url}
            target="_blank"
            rel="noreferrer"
            size="xs"
            leftSection={<IconDownload size={14} />}
          >
            NetCDF
          </Button>
        </Offer>
      ))}
      {era5 && (
        <>
          <Offer
            title="Hourly wind and sea temperature"
            about="ERA5. Run this in Python, with cdsapi and a free Copernicus account"
            bytes={era5.bytes}
          >
            <CopyButton value={era5.script} />
          </Offer>
          <Code block mah={220} tabIndex={0}>
            {era5.script}
          </Code>
        </>
      )}
    </Stack>
  );
}

function Offer({
  title,
  about,
  bytes,
  children,
}: {
  title: string;
  about: string;
  bytes: number;
  children: ReactNode;
}) {
  return (
    <Group wrap="nowrap">
      <Stack gap={0} flex={1}>
        <Text size="sm" fw={600}>
          {title}
        </Text>
        <Text size="xs" c="dimmed">
          {about}
        </Text>
      </Stack>
      <Text size="sm">about {formatBytes(bytes)}</Text>
      {children}
    </Group>
  );
}
