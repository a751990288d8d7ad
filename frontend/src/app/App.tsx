import { Button, Center, Loader } from "@mantine/core";
import { useEffect, useRef } from "react";
import { useRoute } from "wouter";

import { useSignedOut } from "../api/client";
import { useStudies } from "../api/queries";
import { restart, useAccount } from "../api/session";
import { Empty } from "../components/Empty";
import { ImportStudy } from "../features/archive/ImportStudy";
import { Join } from "../features/session/Join";
import { SignIn } from "../features/session/SignIn";
import { Pages } from "./Pages";

export function App() {
  const signedOut = useSignedOut();
  const [joining] = useRoute("/join");
  if (joining) return <Join />;
  return signedOut ? <SignIn /> : <SignedIn />;
}

function SignedIn() {
  const [account, studies] = [useAccount(), useStudies()];
  useSamePerson(account.data?.id);
  if (account.data && studies.data) {
    return (
      <>
        <Pages account={account.data} studies={studies.data} />
        <ImportStudy />
      </>
    );
  }
  const error = account.error ?? studies.error;
  return (
    <Center h="100dvh">
      {error ? (
        <Empty title="Wingtrace cannot load" text={error.message}>
          <Button onClick={() => restart()}>Try again</Button>
        </Empty>
      ) : (
        <Loader aria-label="Loading" />
      )}
    </Center>
  );
}

/** Tabs share one cookie, so someone else may have signed in from another. */
function useSamePerson(id?: string) {
  const first = useRef(id);
  useEffect(() => {
    if ((first.current ??= id) !== id) restart();
  }, [id]);
}
