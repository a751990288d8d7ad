import { Button, Menu, Modal, Text } from "@mantine/core";
import { IconCheck, IconChevronDown } from "@tabler/icons-react";
import { useState } from "react";
import { Link } from "wouter";

import { studyPath } from "../api/client";
import type { Study } from "../api/types";
import { openImport } from "../features/archive/ImportStudy";
import { type StudyDialog, StudyDialogs } from "./StudyDialogs";
import { StudyNameForm } from "./StudyNameForm";

const SEARCH_ABOVE = 8;

/** A menu may hold only items, so the search box sits beside it in a dialog. */
const AS_DIALOG = { renderRoot: (props: object) => <div {...props} role="dialog" aria-orientation={undefined} /> };

export function StudyMenu({ study, studies }: { study?: Study; studies: Study[] }) {
  const [dialog, setDialog] = useState<StudyDialog | "new">();
  const [words, setWords] = useState("");
  const listed = studies
    .filter(({ name }) => name.toLowerCase().includes(words.trim().toLowerCase()))
    .sort((a, b) => a.name.localeCompare(b.name, undefined, { numeric: true }));
  return (
    <>
      <Menu position="bottom-start">
        <Menu.Target>
          <Button
            variant="subtle"
            color="gray"
            c="var(--mantine-color-text)"
            size="compact-sm"
            rightSection={<IconChevronDown size={14} />}
          >
            <Text inherit truncate maw={260}>
              {study?.name ?? "Studies"}
            </Text>
          </Button>
        </Menu.Target>
        <Menu.Dropdown miw={220} maw={380} {...AS_DIALOG}>
          {studies.length > SEARCH_ABOVE && (
            <Menu.Search
              aria-label="Search the studies"
              placeholder="Search the studies"
              value={words}
              onChange={({ target }) => setWords(target.value)}
            />
          )}
          <div role="menu" aria-label="Studies">
            <div style={{ maxHeight: "40vh", overflow: "hidden auto", overflowWrap: "anywhere" }}>
              {listed.map(({ id, name }) => (
                <Menu.Item
                  key={id}
                  component={Link}
                  href={`~/studies/${id}`}
                  rightSection={id === study?.id && <IconCheck size={14} />}
                >
                  {name}
                </Menu.Item>
              ))}
              {!listed.length && <Menu.Label>{words ? "No study has that name" : "You have no study yet"}</Menu.Label>}
            </div>
            <Menu.Divider />
            <Menu.Item onClick={() => setDialog("new")}>New study…</Menu.Item>
            <Menu.Item onClick={openImport}>Import a study…</Menu.Item>
            {study && (
              <>
                <Menu.Divider />
                <Menu.Item onClick={() => setDialog("share")}>
                  {study.role === "owner" ? "Share…" : "Members…"}
                </Menu.Item>
              </>
            )}
            {study?.role === "owner" && (
              <>
                <Menu.Item onClick={() => setDialog("rename")}>Rename…</Menu.Item>
                <Menu.Item component="a" href={`${studyPath(study.id)}/archive.zip`} download>
                  Export as an archive
                </Menu.Item>
                <Menu.Item onClick={() => setDialog("delete")}>Delete…</Menu.Item>
              </>
            )}
          </div>
        </Menu.Dropdown>
      </Menu>
      <Modal opened={dialog === "new"} onClose={() => setDialog(undefined)} title="New study">
        <StudyNameForm onDone={() => setDialog(undefined)} />
      </Modal>
      {study && <StudyDialogs study={study} dialog={dialog === "new" ? undefined : dialog} onChange={setDialog} />}
    </>
  );
}
