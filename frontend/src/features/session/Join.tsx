import { Anchor, TextInput } from "@mantine/core";
import { useQuery } from "@tanstack/react-query";
import { Link } from "wouter";
import { useLocationProperty } from "wouter/use-browser-location";

import { api, data } from "../../api/client";
import { restart, useAccount } from "../../api/session";
import { Form } from "../../components/Form";
import { KnownLogin, NewPassword } from "../../components/NewPassword";
import { Hint, Pending } from "../../components/Page";
import { formatPerson } from "../../lib/format";
import { Door } from "./Door";

/** Where an invitation's link and a reset's lead. */
export function Join() {
  const secret = useLocationProperty(() => location.hash.slice(1));
  const { data: account } = useAccount();
  const { data: link, error } = useQuery({
    queryKey: ["link", secret],
    queryFn: () => data(api.POST("/api/sign-in/link", { body: { secret } })),
    staleTime: Infinity,
  });
  async function join({ password, login, name }: Record<string, string | undefined>) {
    await api.POST("/api/sign-in/join", { body: { secret, password: password!, login, name: name?.trim() || null } });
    restart("/");
  }
  if (!link) {
    return (
      <Door title={error ? "This link does not work" : "Checking the link"}>
        <Pending error={error} />
        <Anchor component={Link} href="/" size="sm">
          Go to Wingtrace
        </Anchor>
      </Door>
    );
  }
  return (
    <Door title={link.login ? "Choose a new password" : "Make your account"}>
      {link.login ? (
        <>
          <Hint>
            It is for {link.login}. Setting it signs out that account&apos;s browsers and ends its API tokens.
          </Hint>
          <Form action="Set the password" submit={join}>
            <KnownLogin login={link.login} />
            <NewPassword label="New password" name="password" />
          </Form>
        </>
      ) : (
        <Form action="Join" submit={join}>
          <TextInput label="Your name" name="name" autoComplete="name" maxLength={200} required autoFocus />
          <TextInput
            label="User name"
            name="login"
            description="You sign in with it. An email address will do."
            autoComplete="username"
            autoCapitalize="none"
            spellCheck={false}
            required
          />
          <NewPassword label="Password" name="password" />
        </Form>
      )}
      {account && account.login !== link.login && (
        <Hint>This browser is signed in as {formatPerson(account)}. Going on changes it to the other account.</Hint>
      )}
    </Door>
  );
}
