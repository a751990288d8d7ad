import { ActionIcon, Anchor, Badge, Button, Group, Paper, Spoiler, Stack, Text, TextInput } from "@mantine/core";
import { useDisclosure, useIntersection } from "@mantine/hooks";
import { IconPencil, IconTrash } from "@tabler/icons-react";
import { useMutation } from "@tanstack/react-query";
import { Fragment } from "react";
import { Link } from "wouter";

import { api, datasetPath, ofDataset, studyPath } from "../../api/client";
import { refreshStudy } from "../../api/queries";
import { useCanEdit, useIsOwner } from "../../api/roles";
import type { Dataset } from "../../api/types";
import { Confirm } from "../../components/Confirm";
import { DatasetFacts } from "../../components/DatasetFacts";
import { Download, FIX_COLUMNS } from "../../components/Download";
import { isMappable, MiniMap } from "../../components/MiniMap";
import { Thumbnail } from "../../components/VideoFacts";
import { formatBytes } from "../../lib/format";
import { TileLinks } from "./TileLinks";

const ROUTE = "/api/studies/{study_id}/datasets/{dataset_id}";

export function DatasetCard({ study, dataset }: { study: string; dataset: Dataset }) {
  const [deleting, deletion] = useDisclosure();
  const { ref, entry } = useIntersection({ rootMargin: "300px" });
  const [canEdit, isOwner] = [useCanEdit(), useIsOwner()];
  const onSuccess = () => refreshStudy(study);
  const remove = useMutation({ mutationFn: () => api.DELETE(ROUTE, ofDataset(study, dataset.id)), onSuccess });
  const change = useMutation({
    mutationFn: (body: { name?: string; draft?: false }) => api.PATCH(ROUTE, { ...ofDataset(study, dataset.id), body }),
    onSuccess,
  });
  return (
    <Paper withBorder p="sm" component="section" id={dataset.id} aria-label={dataset.name} ref={ref}>
      <Stack gap="xs">
        <Group gap="xs" wrap="nowrap">
          <Badge variant="light" flex="none" tt="capitalize">
            {dataset.kind}
          </Badge>
          <TextInput
            aria-label="Name"
            variant="unstyled"
            flex={1}
            readOnly={!canEdit}
            leftSection={canEdit && <IconPencil size={14} />}
            leftSectionPointerEvents="none"
            leftSectionWidth={20}
            maxLength={200}
            styles={{ input: { fontWeight: 600, fontSize: 16 } }}
            defaultValue={dataset.name}
            onKeyDown={({ key, currentTarget }) => key === "Enter" && currentTarget.blur()}
            onBlur={({ target }) => target.value !== dataset.name && change.mutate({ name: target.value })}
          />
          {canEdit && dataset.draft && (
            <Button size="xs" onClick={() => change.mutate({ draft: false })}>
              Finish adding
            </Button>
          )}
          {dataset.tracks && (
            <Download
              path={`${datasetPath(study, dataset.id)}/tables/fixes`}
              rows={dataset.tracks.fixes}
              label="Fixes"
              columns={FIX_COLUMNS}
            />
          )}
          {dataset.tracks && dataset.tracks.rows > dataset.tracks.fixes && (
            <Download
              path={`${datasetPath(study, dataset.id)}/tables/rejected`}
              rows={dataset.tracks.rows - dataset.tracks.fixes}
              label="Rejected rows"
            />
          )}
          {dataset.sensors && (
            <Download
              path={`${datasetPath(study, dataset.id)}/tables/samples`}
              rows={dataset.sensors.samples}
              label="Records"
            />
          )}
          {dataset.sensors && dataset.sensors.rejected > 0 && (
            <Download
              path={`${datasetPath(study, dataset.id)}/tables/rejected`}
              rows={dataset.sensors.rejected}
              label="Rejected rows"
            />
          )}
          {dataset.shapes && (
            <Download
              path={`${datasetPath(study, dataset.id)}/tables/shapes`}
              rows={dataset.shapes.shapes}
              label="Shapes"
              columns={["geometry"]}
            />
          )}
          {dataset.paths && (
            <Download
              path={`${datasetPath(study, dataset.id)}/tables/paths`}
              rows={dataset.paths.points}
              label="Paths"
            />
          )}
          {dataset.points && (
            <Download
              path={`${datasetPath(study, dataset.id)}/tables/points`}
              rows={dataset.points.points}
              label="Points"
            />
          )}
          {!dataset.draft && (dataset.paths ?? dataset.recording) && (
            <Button size="xs" variant="default" component={Link} href={`/flights/datasets/${dataset.id}`}>
              {dataset.paths ? "Show in 3D" : "Watch"}
            </Button>
          )}
          {dataset.grid && <TileLinks study={study} dataset={dataset} />}
          {canEdit && (
            <ActionIcon variant="subtle" color="gray" aria-label={`Delete ${dataset.name}`} onClick={deletion.open}>
              <IconTrash size={16} />
            </ActionIcon>
          )}
        </Group>
        <Group align="start" wrap="nowrap">
          <DatasetFacts study={study} dataset={dataset} />
          {isMappable(dataset) &&
            (entry?.isIntersecting ? <MiniMap study={study} dataset={dataset} /> : <div className="mini-map" />)}
          {dataset.recording && <Thumbnail study={study} dataset={dataset} />}
        </Group>
        <Spoiler maxHeight={36} showLabel="All files" hideLabel="Fewer" fz="xs">
          <Text size="xs" c="dimmed">
            From{" "}
            {dataset.job_id && (
              <Anchor component={Link} inherit href={`/analyses/results/${dataset.job_id}`}>
                an analysis
              </Anchor>
            )}
            {dataset.files.map((file, n) => (
              <Fragment key={file.id}>
                {n > 0 && ", "}
                {isOwner ? (
                  <Anchor inherit href={`${studyPath(study)}/files/${file.id}`} download>
                    {file.name}
                  </Anchor>
                ) : (
                  file.name
                )}{" "}
                ({formatBytes(file.size)})
              </Fragment>
            ))}
          </Text>
        </Spoiler>
      </Stack>
      <Confirm
        opened={deleting}
        onClose={deletion.close}
        onConfirm={() => remove.mutate()}
        title={`Delete ${dataset.name}?`}
        text="It goes to the bin with its uploaded files, and can be restored until an owner removes it for good. Results made from it stay, as do rows in the table of animals."
      />
    </Paper>
  );
}
