import { Alert, Group, Pagination, Table, Text } from "@mantine/core";
import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { useState } from "react";

import { request, withQuery } from "../api/client";
import { count } from "../lib/format";

type Rows = (string | null)[][];
const PAGE = 10;

export function RowsTable({
  columns,
  rows,
  marked = [],
}: {
  columns: string[];
  rows: Rows;
  marked?: (string | null)[];
}) {
  return (
    <Table.ScrollContainer minWidth={0} type="native" tabIndex={0}>
      <Table fz="xs" verticalSpacing={3} className="rows">
        <Table.Thead>
          <Table.Tr>
            {columns.map((name) => (
              <Table.Th key={name} bg={marked.includes(name) ? "var(--mantine-primary-color-light)" : undefined}>
                {name}
              </Table.Th>
            ))}
          </Table.Tr>
        </Table.Thead>
        <Table.Tbody>
          {rows.map((row, n) => (
            <Table.Tr key={n}>
              {row.map((cell, m) => (
                <Table.Td key={m}>{cell}</Table.Td>
              ))}
            </Table.Tr>
          ))}
        </Table.Tbody>
      </Table>
    </Table.ScrollContainer>
  );
}

/** A table on the server, a page at a time. */
export function PagedTable({ path, columns, rows }: { path: string; columns: string[]; rows: number }) {
  const [page, setPage] = useState(1);
  const url = withQuery(`${path}/rows`, { offset: (page - 1) * PAGE, limit: PAGE });
  const {
    data = [],
    error,
    isPending,
  } = useQuery({
    queryKey: [url],
    queryFn: async () => (await (await request(url)).json()) as Rows,
    placeholderData: keepPreviousData,
  });
  // Long fractions are rounded for the eye alone; downloads have every digit.
  const rounded = (cell: string | null, n: number) =>
    cell && /^-?\d+\.\d{7,}(e-\d+)?$/.test(cell)
      ? String(Number(Number(cell).toPrecision(/lon|lat/.test(columns[n]) || Math.abs(Number(cell)) >= 1e5 ? 8 : 5)))
      : cell;
  const shortened = data.map((row) => row.map(rounded));
  if (error) return <Alert color="red">{error.message}</Alert>;
  return (
    <div aria-busy={isPending}>
      <RowsTable columns={columns} rows={shortened} />
      <Group justify="space-between" mt={6}>
        <Text size="xs" c="dimmed">
          {count(rows, "row")}
        </Text>
        <Pagination
          size="xs"
          total={Math.ceil(rows / PAGE)}
          value={page}
          onChange={setPage}
          hideWithOnePage
          withControls={false}
        />
      </Group>
    </div>
  );
}
