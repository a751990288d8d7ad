import "./replay.css";

import { Alert, Group, NativeSelect, Paper, Select, Switch, Text } from "@mantine/core";
import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { useLayoutEffect, useMemo, useState } from "react";

import { fetchRows } from "../../api/arrow";
import { studyPath, withQuery } from "../../api/client";
import type { JobDetail } from "../../api/types";
import { Playbar } from "../../components/Playbar";
import { SpaceView } from "../../components/SpaceView";
import { formatNumber } from "../../lib/format";
import {
  clock,
  COLOURS,
  linesOf,
  type Measure,
  MEASURES,
  pageAt,
  pagesOf,
  type Pair,
  prepare,
  type Replayed,
  ROLES,
  type Row,
  type Span,
  worldOf,
} from "./pair";
import { SeriesPlot } from "./SeriesPlot";

const { useClock, seek, step } = clock;
const FIXED = { staleTime: Infinity, gcTime: 20_000, structuralSharing: false };
const MOST_OFFERED = 100;

const describe = ({ pair, front, rear, leader }: Pair) =>
  `${pair}: ${front} ahead of ${rear}; ${leader === null ? "no clear leader" : `${leader} leads`}`;

/** One pair of a `leadership` result: its paths, and its series on the same clock. */
export function Replay({ study, job }: { study: string; job: JobDetail }) {
  const { show_pair, method, measure: tested } = job.parameters as Record<string, string | null>;
  const table = (name: string) => `${studyPath(study)}/jobs/${job.id}/tables/${name}/drawn.arrow`;
  const pairs = useQuery({ ...FIXED, queryKey: [table("pairs")], queryFn: () => fetchRows<Pair>(table("pairs")) });
  const options = useMemo(() => pairs.data?.map((one) => ({ value: one.pair, label: describe(one) })), [pairs.data]);
  const [name, setName] = useState(show_pair);
  const chosen =
    pairs.data?.find(({ pair }) => pair === name) ??
    pairs.data?.find(({ p_value }) => p_value !== null) ??
    pairs.data?.[0];
  const url = withQuery(table("series"), { pair: chosen?.pair });
  const { data: shown, error } = useQuery({
    ...FIXED,
    queryKey: [url],
    queryFn: async () => ({
      pair: chosen!,
      replayed: prepare(await fetchRows<Row>(url), job.output.summary!.up as number[]),
    }),
    enabled: Boolean(chosen),
    placeholderData: keepPreviousData,
  });
  const [measure, setMeasure] = useState(() => {
    const first = tested ?? (method === "orange" ? "curvature" : "turning");
    return Object.keys(MEASURES).find((column) => column.startsWith(first)) as Measure;
  });
  const [shifted, setShifted] = useState(false);
  const [failure, delay] = [pairs.error ?? error, shown?.pair.delay_s ?? 0];
  return (
    <Paper withBorder component="section" aria-label="Replay" className="replay">
      <Select
        size="xs"
        m="xs"
        aria-label="Pair"
        leftSection={
          <Text size="xs" c="dimmed">
            Pair
          </Text>
        }
        leftSectionWidth={38}
        searchable
        limit={MOST_OFFERED}
        allowDeselect={false}
        nothingFoundMessage="No pair or animal has that name"
        data={options}
        value={chosen?.pair ?? null}
        onChange={setName}
        onFocus={({ target }) => target.select()}
        onClick={({ currentTarget }) => currentTarget.select()}
      />
      <Group m="xs" gap="sm" justify="space-between" wrap="nowrap">
        <NativeSelect
          size="xs"
          aria-label="Series"
          data={Object.entries(MEASURES).map(([value, label]) => ({ value, label }))}
          value={measure}
          onChange={({ target }) => setMeasure(target.value as Measure)}
        />
        <Switch
          size="xs"
          label={`Shift the rear one back by ${formatNumber(delay, 2)} s`}
          disabled={!delay}
          checked={shifted}
          onChange={({ target }) => setShifted(target.checked)}
        />
      </Group>
      {failure && <Alert color="red">{failure.message}</Alert>}
      {shown && !failure && <Played key={shown.pair.pair} {...shown} measure={measure} shift={shifted ? delay : 0} />}
    </Paper>
  );
}

function Played({
  pair,
  replayed,
  measure,
  shift,
}: {
  pair: Pair;
  replayed: Replayed;
  measure: Measure;
  shift: number;
}) {
  const { start, end, step_s } = replayed;
  useLayoutEffect(() => {
    useClock.setState({ start, end, direction: 0 });
    seek(pair.start_s);
  }, [start, end, pair]);
  const { starts, length } = useMemo(() => pagesOf(replayed), [replayed]);
  const from = useClock(({ time }) => pageAt(starts, time));
  const span = useMemo<Span>(() => [from, from + length], [from, length]);
  return (
    <>
      <Paths pair={pair} replayed={replayed} span={span} />
      <div className="replay-series">
        <SeriesPlot replayed={replayed} measure={measure} span={span} shift={shift} />
        <Group gap="md" justify="center" pb={4}>
          {ROLES.map((role) => (
            <Group key={role} gap={5} wrap="nowrap">
              <span className="path-dot" style={{ background: COLOURS[role] }} />
              <Text size="xs">
                {pair[role]}, {role}
                {pair[role] === pair.leader && ", leads"}
              </Text>
            </Group>
          ))}
        </Group>
      </div>
      <Playbar
        className="replay-bar"
        clock={clock}
        firstRate={end - start < 10 ? "0.25" : step_s < 0.5 ? "1" : "20"}
        step={(steps) => step(steps * step_s)}
      />
    </>
  );
}

function Paths({ pair, replayed, span }: { pair: Pair; replayed: Replayed; span: Span }) {
  const time = useClock((now) => now.time);
  const lines = useMemo(() => {
    const margin = (span[1] - span[0]) / 10;
    return linesOf(replayed, [span[0] - margin, span[1] + margin]);
  }, [replayed, span]);
  const world = useMemo(() => worldOf(replayed, lines), [replayed, lines]);
  return (
    // The wheel scrolls the page until the view is clicked.
    <div
      className="replay-paths"
      onWheelCapture={(event) => event.target !== document.activeElement && !event.ctrlKey && event.stopPropagation()}
    >
      <SpaceView
        overview={world}
        lines={lines}
        time={time}
        colourOf={(path) => COLOURS[path === pair.front ? "front" : "rear"]}
        onPick={(picked) => picked && step(picked.time - time)}
      />
    </div>
  );
}
