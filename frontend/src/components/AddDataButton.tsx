import { Button, type ButtonProps } from "@mantine/core";
import { IconPlus } from "@tabler/icons-react";
import { createContext, use } from "react";

import { useCanEdit } from "../api/roles";
import { Empty } from "./Empty";

/** Opens the browser's file chooser for the study on screen. */
export const ChooseFiles = createContext(() => {});

export function AddDataButton(props: ButtonProps) {
  const choose = use(ChooseFiles);
  if (!useCanEdit()) return null;
  return (
    <Button leftSection={<IconPlus size={16} />} onClick={choose} {...props}>
      Add data
    </Button>
  );
}

/** An empty study. Those who can fill it are told how. */
export function NoData({ title, text }: { title: string; text: string }) {
  if (!useCanEdit())
    return <Empty title="No data yet" text="They will appear here once an editor of this study adds some." />;
  return (
    <Empty title={title} text={text}>
      <AddDataButton />
    </Empty>
  );
}
