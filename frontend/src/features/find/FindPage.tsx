import "./find.css";

import { Button, Stack, Text, Title } from "@mantine/core";
import { useDebouncedValue } from "@mantine/hooks";
import { useMemo, useRef } from "react";
import { useShallow } from "zustand/shallow";

import { Hint, Pending } from "../../components/Page";
import type { Stage } from "../../leaflet/stage";
import { count } from "../../lib/format";
import { Filters } from "./Filters";
import { FindMap } from "./FindMap";
import { HitCard } from "./HitCard";
import { colourOf, queryOf, useConditions, useHits } from "./search";

const SETTLE_MS = 300;

export function FindPage() {
  const stage = useRef<Stage>(undefined);
  const [query] = useDebouncedValue(useConditions(useShallow(queryOf)), SETTLE_MS);
  const { data, error, hasNextPage, fetchNextPage, isFetchingNextPage, isPlaceholderData } = useHits(query);
  const hits = useMemo(() => data?.pages.flatMap((page) => page.hits) ?? [], [data]);
  return (
    <div className="find-page">
      <Stack component="aside" gap="xs" p="sm">
        <Title order={2} size="h4">
          Find data
        </Title>
        <Filters />
        {(error || !data) && <Pending error={error} />}
        {data && (
          <Text size="xs" fw={600} mt={4} role="status">
            {isPlaceholderData
              ? "Searching…"
              : `${hasNextPage ? "The newest " : ""}${count(hits.length, "dataset")} in your studies`}
          </Text>
        )}
        {data && !hits.length && (
          <Hint>
            Nothing matches. Widen the area or the dates, or ask a study&apos;s owner to share it with you.
            {query.species &&
              " Species are read from a column of the tracks, or of the table of animals, named species or taxon. Tracks with neither are never found by species."}
          </Hint>
        )}
        {hits.map((hit, n) => (
          <HitCard key={hit.dataset_id} hit={hit} colour={colourOf(n)} onZoom={() => stage.current!.fit(hit.bounds)} />
        ))}
        {hasNextPage && (
          <Button variant="default" flex="none" loading={isFetchingNextPage} onClick={() => void fetchNextPage()}>
            Show more
          </Button>
        )}
      </Stack>
      <FindMap hits={hits} stageRef={stage} />
    </div>
  );
}
