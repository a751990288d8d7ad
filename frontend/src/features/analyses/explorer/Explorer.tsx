import "./explorer.css";

import {
  Alert,
  ColorSwatch,
  Group,
  MultiSelect,
  Paper,
  SegmentedControl,
  Select,
  Skeleton,
  Stack,
  Text,
} from "@mantine/core";
import { useQuery } from "@tanstack/react-query";
import { useMemo, useState } from "react";

import { request } from "../../../api/client";
import { count } from "../../../lib/format";
import {
  type Choice,
  classesOf,
  coloursOf,
  type Found,
  GREY,
  NOTHING,
  PLAIN,
  ratio,
  through,
  type View,
} from "./found";
import { FoundMap } from "./FoundMap";
import { Scatter } from "./Scatter";

export const EXPLORER_FILE = "explorer.json";
const VIEWS = [
  { value: "tsne", label: "t-SNE" },
  { value: "pca", label: "PCA" },
];
const MOST_NAMED = 4;

/** A result on the map, linked to the flat views of its vectors. `path` is the job's. */
export function Explorer({ path }: { path: string }) {
  const url = `${path}/files/${EXPLORER_FILE}`;
  const queryFn = async () => (await (await request(url)).json()) as Found;
  const { data, error } = useQuery({ queryKey: [url], queryFn, staleTime: Infinity, gcTime: 20_000 });
  if (error) return <Alert color="red">{error.message}</Alert>;
  return data ? <Linked found={data} /> : <Skeleton h={480} aria-busy />;
}

function Linked({ found }: { found: Found }) {
  const { noun, routes } = found;
  const sets = classesOf(found.marks.map(({ set }) => set));
  const [set, setSet] = useState(found.marks[0]?.set);
  const [choice, setChoice] = useState(NOTHING);
  const [view, setView] = useState<View>("tsne");
  const [ofRoutes, setOfRoutes] = useState(false);
  const shown = useMemo(
    () => ({
      marks: found.marks.filter((mark) => mark.set === set),
      routes: routes.filter((route) => (route.set ?? set) === set),
      choice,
      colours: coloursOf(found),
      choosing: Boolean(found.noun),
    }),
    [found, routes, set, choice],
  );
  const { marks, colours } = shown;
  const [flatMarks, flatRoutes] = [marks, routes].map((items) => items.some((item) => item.pca_x != null));
  const like = (n?: number) =>
    setChoice(n === undefined ? NOTHING : { marks: [], routes: [n, ...(routes[n].like ?? [])].map((m) => routes[m]) });
  const isLike = !choice.marks.length && routes[choice.routes[0]?.like?.[0] ?? -1] === choice.routes[1];
  const used = new Set([...marks.map(({ colour }) => colour), ...shown.routes.map(({ group }) => group)]);
  return (
    <Paper withBorder p="sm" component="section" aria-label="Explore">
      <Stack gap="xs">
        <Group gap="xs" display={marks.length ? undefined : "none"}>
          {sets.length > 1 && (
            <Select
              size="xs"
              aria-label="Show"
              data={sets}
              value={set}
              allowDeselect={false}
              onChange={(name) => (setSet(name!), setChoice(NOTHING))}
            />
          )}
          {flatMarks && (
            <SegmentedControl size="xs" data={VIEWS} value={view} onChange={(one) => setView(one as View)} />
          )}
          {flatRoutes && (
            <SegmentedControl
              size="xs"
              data={[`${noun}s`, "routes"]}
              value={ofRoutes ? "routes" : `${noun}s`}
              onChange={(one) => setOfRoutes(one === "routes")}
            />
          )}
          <MultiSelect
            display={noun ? undefined : "none"}
            size="xs"
            searchable
            limit={100}
            aria-label={`Choose ${noun}s`}
            placeholder={`Choose ${noun}s`}
            data={[...new Set(marks.map(({ name }) => name))]}
            value={choice.marks.length > MOST_NAMED ? [] : [...new Set(choice.marks.map(({ name }) => name))]}
            onChange={(names) =>
              setChoice(
                through(
                  found,
                  marks.filter(({ name }) => names.includes(name)),
                ),
              )
            }
          />
          {flatRoutes && (
            <Select
              size="xs"
              searchable
              limit={100}
              aria-label="Trips like this one"
              placeholder="Trips like this one"
              data={routes.flatMap(({ name, like }, n) => (like ? [{ value: String(n), label: name }] : []))}
              value={isLike && choice.routes.length ? String(routes.indexOf(choice.routes[0])) : null}
              onChange={(n) => like(n === null ? undefined : Number(n))}
            />
          )}
        </Group>
        <div className="explorer">
          {flatMarks && !ofRoutes && (
            <Scatter
              items={marks}
              chosen={choice.marks}
              view={view}
              label={`The ${noun}s, laid flat`}
              colourOf={({ colour }) => colours.get(colour!) ?? PLAIN}
              onChoose={(chosen) => setChoice(through(found, chosen))}
            />
          )}
          {ofRoutes && (
            <Scatter
              items={routes}
              chosen={choice.routes}
              view={view}
              label="The routes, laid flat"
              colourOf={({ group }) => colours.get(group!) ?? GREY}
              onChoose={(chosen) =>
                chosen.length === 1 ? like(routes.indexOf(chosen[0])) : setChoice({ marks: [], routes: chosen })
              }
            />
          )}
          <FoundMap
            bounds={found.zooms[set!] ?? found.bounds}
            shown={shown}
            onChoose={(chosen) => setChoice(through(found, chosen))}
          />
        </div>
        <Group gap="sm">
          {[...colours]
            .filter(([name]) => used.has(name))
            .map(([name, colour]) => (
              <Group key={name} gap={4} fz="xs">
                <ColorSwatch size={12} color={colour} /> {name}
              </Group>
            ))}
          <Text size="xs" c="dimmed">
            {found.legend}
          </Text>
        </Group>
        <Text size="sm" role="status" hidden={!noun || !marks.length}>
          {describe(found, choice, flatMarks)}
        </Text>
      </Stack>
    </Paper>
  );
}

function describe({ noun, routes: all }: Found, { marks, routes }: Choice, flat: boolean): string {
  if (!marks.length && !routes.length)
    return `Click a ${noun}, or lasso several${flat ? " in either view" : ""}, to light up the routes through them.`;
  const groups = classesOf(all.map(({ group }) => group));
  const what = marks.length === 1 ? `${noun} ${marks[0].name}, ${marks[0].note}` : count(marks.length, noun);
  const names = routes.length <= 11 ? ` (${routes.map(({ name }) => name).join(", ")})` : "";
  const shares = ratio(routes, groups) && `: ${ratio(routes, groups)}. All routes: ${ratio(all, groups)}`;
  return `${count(routes.length, "route")}${names}${marks.length ? ` through ${what}` : ""}${shares}.`;
}
