import { Button, Group, TextInput } from "@mantine/core";
import { useMutation } from "@tanstack/react-query";
import { useState } from "react";

import { api, data, inStudy } from "../api/client";
import { refreshStudies } from "../api/queries";
import type { Study } from "../api/types";
import { navigate } from "../lib/address";

/** Renames `study`, or makes and opens a new one. */
export function StudyNameForm({ study, onDone }: { study?: Study; onDone?: () => void }) {
  const [name, setName] = useState(study?.name ?? "");
  const save = useMutation({
    mutationFn: () =>
      data(
        study
          ? api.PATCH("/api/studies/{study_id}", { ...inStudy(study.id), body: { name } })
          : api.POST("/api/studies", { body: { name } }),
      ),
    onSuccess: async ({ id }) => {
      await refreshStudies();
      onDone?.();
      if (!study) navigate(`/studies/${id}`);
    },
  });
  return (
    <form
      onSubmit={(event) => {
        event.preventDefault();
        save.mutate();
      }}
    >
      <Group gap="xs" wrap="nowrap">
        <TextInput
          aria-label="Name of the study"
          placeholder="Awashima 2015"
          flex={1}
          maxLength={200}
          value={name}
          onChange={(event) => setName(event.target.value)}
          data-autofocus
          autoFocus
        />
        <Button type="submit" disabled={!name.trim()} loading={save.isPending}>
          {study ? "Rename" : "Create study"}
        </Button>
      </Group>
    </form>
  );
}
