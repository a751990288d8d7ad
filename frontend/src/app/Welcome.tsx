import { Button, Center, Divider } from "@mantine/core";

import type { Account } from "../api/types";
import { Empty } from "../components/Empty";
import { Hint } from "../components/Page";
import { openImport } from "../features/archive/ImportStudy";
import { StudyNameForm } from "./StudyNameForm";

export function Welcome({ account }: { account: Account }) {
  return (
    <Center mih="85%">
      <Empty
        title="Welcome to Wingtrace"
        text="A study holds the tracks, grids and results of one piece of work. Name your first."
      >
        <StudyNameForm />
        <Divider label="or" w="100%" />
        <Button variant="default" onClick={openImport}>
          Import a study…
        </Button>
        {account.login && (
          <Hint>
            Or wait for a colleague to share one with you: it opens here when they do. Your user name is {account.login}
            .
          </Hint>
        )}
      </Empty>
    </Center>
  );
}
