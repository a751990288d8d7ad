import { Button, Center, Group, Modal, Stack } from "@mantine/core";
import { Dropzone } from "@mantine/dropzone";
import { type ReactNode, useCallback, useRef } from "react";

import { showError } from "../../api/queries";
import { useCanEdit } from "../../api/roles";
import { ChooseFiles } from "../../components/AddDataButton";
import { Empty } from "../../components/Empty";
import { WorkProgress } from "../../components/WorkProgress";
import { count } from "../../lib/format";
import { ImportCard } from "./ImportCard";
import { useImports } from "./useImports";

/** Hidden files, and the thumbnails and small copies that a GoPro keeps beside its videos. */
const UNWANTED = /^\.|\.(thm|lrv)$/i;

/** Takes files that are dropped anywhere on the page or chosen with an AddDataButton inside it. */
export function AddData({ study, children }: { study: string; children: ReactNode }) {
  const imports = useImports(study);
  const { cards, work } = imports;
  const canEdit = useCanEdit();
  const input = useRef<HTMLInputElement>(null);
  const choose = useCallback(() => input.current!.click(), []);
  const ready = cards.filter((card) => card.dataset).length;
  const take = (files: File[]) => {
    const visible = files.filter((file) => !UNWANTED.test(file.name));
    if (work) showError(new Error("Files are still being read. Drop these again when that is done."));
    else if (visible.length) void imports.add(visible);
    else if (files.length) showError(new Error("These are hidden files or a GoPro's side files. Add its MP4 files."));
  };
  return (
    <ChooseFiles value={choose}>
      {children}
      {canEdit && (
        <>
          <input
            ref={input}
            type="file"
            multiple
            hidden
            aria-label="Files to add"
            onChange={({ target }) => {
              take([...target.files!]);
              target.value = "";
            }}
          />
          <Dropzone.FullScreen onDrop={take} activateOnKeyboard={false} aria-hidden>
            <Center h="calc(100dvh - 80px)">
              <Empty
                title="Drop to add"
                text="Logger files, NetCDF or CSV grids, videos, folders and zips, in any mix."
              />
            </Center>
          </Dropzone.FullScreen>
        </>
      )}
      <Modal
        opened={Boolean(work) || cards.length > 0}
        onClose={imports.close}
        title="Add data"
        size={900}
        closeOnClickOutside={false}
        closeOnEscape={!work} // a stray key must not discard hours of uploading
      >
        <Stack>
          <Stack inert={Boolean(work)} opacity={work ? 0.5 : 1}>
            {cards.map((card) => (
              <ImportCard
                key={card.key}
                study={study}
                card={card}
                onChange={(change) => void imports.reread(card, change)}
                onRemove={() => void imports.leaveOut(card)}
              />
            ))}
          </Stack>
          <Group
            pos="sticky"
            bottom={0}
            py="sm"
            mb={-12}
            bg="var(--mantine-color-body)"
            justify="end"
            style={{ zIndex: 1 }}
          >
            {work && <WorkProgress work={work} />}
            <Button variant="default" onClick={imports.close}>
              Cancel
            </Button>
            <Button disabled={Boolean(work) || !ready} onClick={() => void imports.accept()}>
              {ready > 1 ? `Add ${count(ready, "dataset")}` : "Add"}
            </Button>
          </Group>
        </Stack>
      </Modal>
    </ChooseFiles>
  );
}
