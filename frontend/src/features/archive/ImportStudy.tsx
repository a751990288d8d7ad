import { Alert, Button, FileButton, Group, Modal, Stack, Text } from "@mantine/core";
import { useMutation } from "@tanstack/react-query";
import { useRef, useState } from "react";
import { create } from "zustand";

import { refreshStudies } from "../../api/queries";
import type { Work } from "../../api/work";
import { WorkProgress } from "../../components/WorkProgress";
import { navigate } from "../../lib/address";
import { importArchive } from "./importArchive";

const useOpened = create(() => false);
export const openImport = () => useOpened.setState(true);

/** Lives above the pages, because the study that it makes can change the page beneath it. */
export function ImportStudy() {
  return useOpened() && <Dialog />;
}

function Dialog() {
  const [work, setWork] = useState<Work>();
  const running = useRef<AbortController>(undefined);
  const resetChoice = useRef<() => void>(null);
  const close = () => {
    running.current?.abort();
    useOpened.setState(false);
  };
  const { mutate, error, isPending } = useMutation({
    mutationFn: (file: File) => {
      setWork({ label: "Starting", share: 0 });
      running.current = new AbortController();
      return importArchive(file, setWork, running.current.signal).finally(refreshStudies);
    },
    meta: { showsError: true },
  });
  const start = (file: File | null) => {
    resetChoice.current?.();
    if (!file) return;
    mutate(file, {
      onSuccess: (id) => {
        navigate(`/studies/${id}`);
        close();
      },
    });
  };
  return (
    <Modal
      opened
      onClose={close}
      title="Import a study"
      size="lg"
      closeOnClickOutside={false}
      closeOnEscape={!isPending}
    >
      <Stack>
        <Text size="sm">
          Choose a .wingtrace.zip that was exported from a study, here or on another server. It becomes a new study,
          which only you can see until you share it.
        </Text>
        {error && (
          <Alert color="red" style={{ overflowWrap: "anywhere" }}>
            {error.message}
          </Alert>
        )}
        <Group justify="end">
          {isPending && work && <WorkProgress work={work} />}
          <Button variant="default" onClick={close}>
            Cancel
          </Button>
          {!isPending && (
            <FileButton onChange={start} accept=".zip" resetRef={resetChoice}>
              {(props) => (
                <Button {...props} data-autofocus>
                  Choose the archive
                </Button>
              )}
            </FileButton>
          )}
        </Group>
      </Stack>
    </Modal>
  );
}
