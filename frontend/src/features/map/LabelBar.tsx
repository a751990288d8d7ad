import { Button, Group, Kbd, Text, TextInput } from "@mantine/core";
import { type HotkeyItem, useHotkeys } from "@mantine/hooks";
import { IconArrowBackUp, IconLasso } from "@tabler/icons-react";
import { Link } from "wouter";

import { showError } from "../../api/queries";
import { useAccount } from "../../api/session";
import { weatherClock } from "../../render/renderer";
import { useClock } from "./clock";
import { labelPeriod, setAuthor, undoStroke, useLabelling } from "./labelling";
import type { Model } from "./useModel";

export function LabelBar({ model: { study, scene, labels } }: { model: Model }) {
  const { label, named, lasso, author, mark, strokes } = useLabelling();
  const hasLogin = Boolean(useAccount().data?.login);
  // In order of first use, so that a behaviour keeps its key.
  const names = [...new Set([...labels.map((one) => one.label), ...named])].filter(Boolean);
  const choose = (label: string) => useLabelling.setState({ label });
  const now = () => weatherClock(scene, { time: useClock.getState().time, speed: 0 })!.time;
  const undo = () => void undoStroke(study).catch(showError);
  const close = () => {
    if (mark !== undefined) void labelPeriod(study, scene.selected!, mark, now());
    useLabelling.setState({ mark: undefined });
  };
  useHotkeys([
    ...["", ...names.slice(0, 9)].map((name, key): HotkeyItem => [String(key), () => choose(name)]),
    ["BracketLeft", () => useLabelling.setState({ mark: now() }), { usePhysicalKeys: true }],
    ["BracketRight", close, { usePhysicalKeys: true }],
    ["mod+Z", undo],
  ]);
  const chip = (name: string, key?: number) => (
    <Button
      key={name}
      size="compact-xs"
      variant={label === name ? "filled" : "default"}
      aria-pressed={label === name}
      leftSection={key !== undefined && <Kbd size="xs">{key}</Kbd>}
      onClick={() => choose(name)}
    >
      {name || "Rub out"}
    </Button>
  );
  return (
    <Group gap={6} px="sm" pb={4} role="toolbar" aria-label="Labelling">
      <TextInput
        size="xs"
        w={150}
        maxLength={100}
        aria-label="New behaviour"
        placeholder="New behaviour, Enter"
        onKeyDown={({ key, currentTarget }) => {
          const name = currentTarget.value.trim();
          if (key !== "Enter" || !name) return;
          useLabelling.setState({ label: name, named: [...named, name] });
          currentTarget.value = "";
          currentTarget.blur();
        }}
      />
      {names.map((name, n) => chip(name, n < 9 ? n + 1 : undefined))}
      {chip("", 0)}
      <Text size="xs" c="dimmed" flex={1} truncate>
        {mark !== undefined
          ? "Press ] where it ends."
          : lasso
            ? "Draw around fixes on the map."
            : "Drag over the plots or the timeline."}
      </Text>
      <Button
        size="compact-xs"
        variant={lasso ? "filled" : "default"}
        aria-pressed={lasso}
        leftSection={<IconLasso size={14} />}
        onClick={() => useLabelling.setState({ lasso: !lasso })}
      >
        Lasso
      </Button>
      <Button
        size="compact-xs"
        variant="default"
        leftSection={<IconArrowBackUp size={14} />}
        disabled={!strokes.some((one) => one.study === study)}
        onClick={undo}
      >
        Undo
      </Button>
      {names.length > 1 && (
        <Button size="compact-xs" variant="default" component={Link} href={`~/studies/${study}/analyses/behaviour`}>
          Label the rest
        </Button>
      )}
      {!hasLogin && (
        <TextInput
          size="xs"
          w={100}
          maxLength={100}
          aria-label="Your name"
          placeholder="Your name"
          value={author}
          onChange={({ target }) => setAuthor(target.value)}
        />
      )}
    </Group>
  );
}
