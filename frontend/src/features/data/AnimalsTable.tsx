import { ActionIcon, Button, Group, Pagination, Paper, Table, Text, TextInput, Title } from "@mantine/core";
import { IconTrash } from "@tabler/icons-react";
import { useQuery } from "@tanstack/react-query";
import { useState } from "react";

import { api, data, inStudy } from "../../api/client";
import { refreshStudy, useChange } from "../../api/queries";
import { useCanEdit } from "../../api/roles";
import type { Dataset } from "../../api/types";
import { count, formatTime } from "../../lib/format";

const PAGE = 10;
const ROW = "/api/studies/{study_id}/animals/{row_id}";
const FIXED = { individual: "Animal", tag: "Tag", start: "On (UTC)", end: "Off (UTC)" } as const;

/** The study's animals and deployments. Each cell is saved as it is left. */
export function AnimalsTable({ study, datasets }: { study: string; datasets: Dataset[] }) {
  const canEdit = useCanEdit();
  const [page, setPage] = useState(1);
  const [added, setAdded] = useState(["sex"]);
  const { data: rows = [], dataUpdatedAt } = useQuery({
    queryKey: ["study", study, "animals"],
    queryFn: () => data(api.GET("/api/studies/{study_id}/animals", inStudy(study))),
  });
  const save = useChange(() => refreshStudy(study));
  const at = (row_id: string) => ({ params: { path: { study_id: study, row_id } } });
  const add = (body: { individual: string; tag?: string | null }[]) =>
    save.mutate(() => api.POST("/api/studies/{study_id}/animals", { ...inStudy(study), body }));

  const listed = new Set(rows.flatMap(({ individual, tag }) => [individual, tag]));
  const tracked = datasets.flatMap(({ tracks, job_id, draft }) => (job_id || draft ? [] : (tracks?.animals ?? [])));
  const unlisted = [...new Set(tracked.map(({ individual }) => individual))].filter((name) => !listed.has(name));
  const attributes = [...new Set([...rows.flatMap((row) => Object.keys(row.attributes ?? {})), ...added])];
  const pages = Math.ceil(rows.length / PAGE);

  const cell = (id: string, label: string, value: string, change: (text: string) => object) => (
    <Table.Td key={label} p={0}>
      <TextInput
        // A refused change is put back to what the server has.
        key={`${value} ${save.isError && dataUpdatedAt}`}
        size="xs"
        variant="unstyled"
        px="xs"
        miw={label.endsWith("(UTC)") ? 150 : 110}
        aria-label={label}
        readOnly={!canEdit}
        defaultValue={value}
        onKeyDown={({ key, currentTarget }) => key === "Enter" && currentTarget.blur()}
        onBlur={({ target }) =>
          target.value !== value && save.mutate(() => api.PATCH(ROW, { ...at(id), body: change(target.value.trim()) }))
        }
      />
    </Table.Td>
  );
  const onEnter = (placeholder: string, take: (text: string) => void) => (
    <TextInput
      size="xs"
      w={150}
      aria-label={placeholder}
      placeholder={`${placeholder}, Enter`}
      onKeyDown={({ key, currentTarget }) => {
        if (key !== "Enter" || !currentTarget.value.trim()) return;
        take(currentTarget.value.trim());
        currentTarget.value = "";
      }}
    />
  );
  if (!canEdit && !rows.length) return null;
  return (
    <Paper withBorder p="sm" role="region" aria-label="Animals">
      <Group gap="xs">
        <Title order={3} size="h5" mr="auto">
          Animals and deployments
        </Title>
        {canEdit && unlisted.length > 0 && (
          <Button
            size="xs"
            variant="light"
            onClick={() => add(unlisted.map((name) => ({ individual: name, tag: name })))}
          >
            List the {count(unlisted.length, "tracked animal")}
          </Button>
        )}
        {canEdit && onEnter("New animal", (individual) => add([{ individual }]))}
        {canEdit && rows.length > 0 && onEnter("New column", (name) => setAdded([...added, name]))}
      </Group>
      {rows.length ? (
        <Table.ScrollContainer minWidth={0} type="native" mt="xs">
          <Table fz="xs" withColumnBorders withTableBorder className="rows">
            <Table.Thead>
              <Table.Tr>
                {[...Object.values(FIXED), ...attributes].map((name, n) => (
                  <Table.Th key={n}>{name}</Table.Th>
                ))}
                {canEdit && <Table.Td />}
              </Table.Tr>
            </Table.Thead>
            <Table.Tbody>
              {rows.slice((Math.min(page, pages) - 1) * PAGE, Math.min(page, pages) * PAGE).map((row) => (
                <Table.Tr key={row.id}>
                  {(Object.keys(FIXED) as (keyof typeof FIXED)[]).map((field) => {
                    const value =
                      row[field] && (field === "start" || field === "end" ? formatTime(row[field]) : row[field]);
                    return cell(row.id, FIXED[field], value ?? "", (text) => ({ [field]: text || null }));
                  })}
                  {attributes.map((name) =>
                    cell(row.id, name, row.attributes?.[name] ?? "", (text) => ({ attributes: { [name]: text } })),
                  )}
                  {canEdit && (
                    <Table.Td p={2} w={1}>
                      <ActionIcon
                        size="sm"
                        variant="subtle"
                        color="gray"
                        aria-label={`Remove ${row.individual}`}
                        title="Move to the bin"
                        onClick={() => save.mutate(() => api.DELETE(ROW, at(row.id)))}
                      >
                        <IconTrash size={14} />
                      </ActionIcon>
                    </Table.Td>
                  )}
                </Table.Tr>
              ))}
            </Table.Tbody>
          </Table>
        </Table.ScrollContainer>
      ) : (
        <Text size="sm" c="dimmed" mt={4}>
          Drop a table of sex, colony, nest, tag and on and off times, or fill one in here. It applies to all the
          tracks.
        </Text>
      )}
      <Pagination size="xs" mt={6} total={pages} value={page} onChange={setPage} hideWithOnePage withControls={false} />
    </Paper>
  );
}
