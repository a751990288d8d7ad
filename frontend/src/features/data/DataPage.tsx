import { Container, Group, Stack, Title } from "@mantine/core";
import { useQuery } from "@tanstack/react-query";
import { useEffect } from "react";

import { datasetsQuery } from "../../api/queries";
import { AddDataButton, NoData } from "../../components/AddDataButton";
import { AnimalsTable } from "./AnimalsTable";
import { DatasetCard } from "./DatasetCard";
import { WeatherButton } from "./Weather";

export function DataPage({ study }: { study: string }) {
  const { data: datasets } = useQuery(datasetsQuery(study));
  const loaded = Boolean(datasets);
  useEffect(() => void document.getElementById(location.hash.slice(1))?.scrollIntoView(), [loaded]);
  if (datasets?.length === 0) {
    return <NoData title="No data yet" text="Drop logger files, NetCDF grids or videos anywhere on this page." />;
  }
  return (
    <Container size={980} py="md">
      <Stack>
        <Group justify="space-between">
          <Title order={2} size="h3">
            Data
          </Title>
          <WeatherButton study={study} />
          <AddDataButton />
        </Group>
        {datasets && <AnimalsTable study={study} datasets={datasets} />}
        {datasets?.map((dataset) => (
          <DatasetCard key={dataset.id} study={study} dataset={dataset} />
        ))}
      </Stack>
    </Container>
  );
}
