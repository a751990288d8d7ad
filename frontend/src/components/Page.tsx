import { Alert, Container, Loader, Paper, Stack, Table, Text, Title, VisuallyHidden } from "@mantine/core";
import type { ReactNode } from "react";

interface Props {
  title: string;
  text?: string;
  children: ReactNode;
}

function Heading({ title, text, order, size }: Omit<Props, "children"> & { order: 2 | 3; size: string }) {
  return (
    <div>
      <Title order={order} size={size}>
        {title}
      </Title>
      {text && <Hint>{text}</Hint>}
    </div>
  );
}

export function Page({ title, text, size = 980, children }: Props & { size?: number }) {
  return (
    <Container size={size} py="md">
      <Stack>
        <Heading order={2} size="h3" title={title} text={text} />
        {children}
      </Stack>
    </Container>
  );
}

export function Panel({ title, text, children }: Props) {
  return (
    <Paper withBorder p="md" component="section" aria-label={title}>
      <Stack gap="sm">
        <Heading order={3} size="h5" title={title} text={text} />
        {children}
      </Stack>
    </Paper>
  );
}

export const Hint = ({ children }: { children: ReactNode }) => (
  <Text size="sm" c="dimmed">
    {children}
  </Text>
);

/** Stands in for what a query has not brought. */
export const Pending = ({ error }: { error: Error | null }) =>
  error ? <Alert color="red">{error.message}</Alert> : <Loader size="sm" role="status" aria-label="Loading" />;

interface ListingProps {
  columns: ReactNode[];
  rows: { key: string; cells: ReactNode[]; actions?: ReactNode }[];
}

/** A table of things, each with its buttons at the right. Without rows it is nothing. */
export function Listing({ columns, rows }: ListingProps) {
  if (!rows.length) return null;
  return (
    <Table verticalSpacing={6} className="listing">
      <Table.Thead>
        <Table.Tr>
          {columns.map((name, n) => (
            <Table.Th key={n}>{name}</Table.Th>
          ))}
          <Table.Th>
            <VisuallyHidden>Actions</VisuallyHidden>
          </Table.Th>
        </Table.Tr>
      </Table.Thead>
      <Table.Tbody>
        {rows.map(({ key, cells, actions }) => (
          <Table.Tr key={key}>
            {cells.map((cell, n) => (
              <Table.Td key={n}>{cell}</Table.Td>
            ))}
            <Table.Td>{actions}</Table.Td>
          </Table.Tr>
        ))}
      </Table.Tbody>
    </Table>
  );
}
