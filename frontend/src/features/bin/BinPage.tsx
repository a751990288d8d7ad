import { Button, Checkbox, Group, NativeSelect, Pagination, TextInput } from "@mantine/core";
import { notifications } from "@mantine/notifications";
import { useMutation, useQuery } from "@tanstack/react-query";
import { useState } from "react";

import { removeForGood, restore } from "../../api/bin";
import { api, data } from "../../api/client";
import { queryClient, useAnalyses } from "../../api/queries";
import type { BinItem } from "../../api/types";
import { Confirm } from "../../components/Confirm";
import { Empty } from "../../components/Empty";
import { Hint, Listing, Page, Pending } from "../../components/Page";
import { RowButton } from "../../components/RowButton";
import { count, formatMoment } from "../../lib/format";

const PAGE = 15;
const KINDS = { study: "Study", dataset: "Dataset", result: "Result", animal: "Animal row" };
const isOwned = ({ role }: BinItem) => role === "owner";

export function BinPage() {
  const { data: binned, error } = useQuery({
    queryKey: ["bin"],
    queryFn: () => data(api.GET("/api/bin")),
    staleTime: 0,
  });
  const { data: analyses } = useAnalyses();
  if (binned?.length === 0) {
    return (
      <Empty
        title="The bin is empty"
        text="Deleted studies, datasets, results and rows of animals wait here until an owner removes them for good."
      />
    );
  }
  const titled = (item: BinItem) => {
    const analysis = analyses?.find(({ name }) => item.kind === "result" && name === item.name);
    return { ...item, name: analysis?.question ?? item.name };
  };
  return (
    <Page title="Bin" text="What was deleted in your studies. It stays until an owner removes it for good.">
      {binned ? <Items all={binned.map(titled)} /> : <Pending error={error} />}
    </Page>
  );
}

function Items({ all }: { all: BinItem[] }) {
  const [kind, setKind] = useState("");
  const [words, setWords] = useState("");
  const [page, setPage] = useState(1);
  const [ticked, setTicked] = useState(new Set<string>());
  const [removing, setRemoving] = useState<BinItem[]>();
  const act = useMutation({
    mutationFn: async ({ items, action }: { items: BinItem[]; action: typeof restore | typeof removeForGood }) => {
      for (const item of items) await action(item);
      const done = action === restore ? "Restored" : "Removed";
      notifications.show({ message: `${done}: ${nameOf(items)}` });
    },
    onSettled: () => queryClient.invalidateQueries(),
  });
  const shown = all.filter(
    (item) =>
      (!kind || item.kind === kind) && `${item.name} ${item.study}`.toLowerCase().includes(words.trim().toLowerCase()),
  );
  const chosen = shown.filter(({ id }) => ticked.has(id));
  const pages = Math.ceil(shown.length / PAGE);
  const at = Math.min(page, pages);
  const tick = (label: string, items: BinItem[]) => (
    <Checkbox
      size="xs"
      aria-label={label}
      checked={items.every(({ id }) => ticked.has(id))}
      onChange={({ target }) => {
        const next = new Set(ticked);
        for (const { id } of items) next[target.checked ? "add" : "delete"](id);
        setTicked(next);
      }}
    />
  );
  const kinds = Object.entries(KINDS).map(([value, name]) => ({
    value,
    label: `${name} (${all.filter((item) => item.kind === value).length})`,
  }));
  return (
    <>
      <Group gap="xs">
        <TextInput
          aria-label="Search the bin"
          placeholder="Search by name or study"
          value={words}
          onChange={({ target }) => setWords(target.value)}
        />
        <NativeSelect
          aria-label="Kind"
          mr="auto"
          data={[{ value: "", label: `Everything (${all.length})` }, ...kinds]}
          value={kind}
          onChange={({ target }) => setKind(target.value)}
        />
        {chosen.length > 0 && (
          <Button
            variant="default"
            loading={act.isPending}
            onClick={() => act.mutate({ items: chosen, action: restore })}
          >
            Restore {chosen.length}
          </Button>
        )}
        {chosen.length > 0 && chosen.every(isOwned) && (
          <Button variant="default" disabled={act.isPending} onClick={() => setRemoving(chosen)}>
            Remove {chosen.length} for good
          </Button>
        )}
      </Group>
      <Listing
        columns={[tick(`Choose all ${shown.length}`, shown), "Name", "Kind", "Study", "Deleted"]}
        rows={shown.slice((at - 1) * PAGE, at * PAGE).map((item) => ({
          key: item.id,
          cells: [
            tick(`Choose ${item.name}`, [item]),
            item.name,
            KINDS[item.kind],
            item.study,
            formatMoment(item.deleted),
          ],
          actions: (
            <>
              <RowButton
                of={item.name}
                disabled={act.isPending}
                onClick={() => act.mutate({ items: [item], action: restore })}
              >
                Restore
              </RowButton>
              {isOwned(item) && (
                <RowButton of={item.name} disabled={act.isPending} onClick={() => setRemoving([item])}>
                  Remove for good
                </RowButton>
              )}
            </>
          ),
        }))}
      />
      {!shown.length && <Hint>Nothing in the bin matches. Clear the search, or choose another kind.</Hint>}
      <Pagination size="sm" total={pages} value={at} onChange={setPage} hideWithOnePage withControls={false} />
      {removing && (
        <Confirm
          title={`Remove ${nameOf(removing)} for good?`}
          text="This cannot be undone. A study goes with all that is in it, and a dataset with its uploaded files."
          action="Remove for good"
          onClose={() => setRemoving(undefined)}
          onConfirm={() => act.mutate({ items: removing, action: removeForGood })}
        />
      )}
    </>
  );
}

/** Several items are counted by kind, so that a study does not go unnoticed among hundreds of rows. */
function nameOf(items: BinItem[]): string {
  if (items.length === 1) return items[0].name;
  const counts = Object.entries(KINDS).flatMap(([kind, name]) => {
    const { length } = items.filter((item) => item.kind === kind);
    return length ? count(length, name.toLowerCase(), kind === "study" ? "studies" : undefined) : [];
  });
  return new Intl.ListFormat("en-GB").format(counts);
}
