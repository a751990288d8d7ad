import { Alert, Code, Divider, PasswordInput, TextInput } from "@mantine/core";
import { useQuery } from "@tanstack/react-query";

import { api, data, request, withQuery } from "../../api/client";
import { restart } from "../../api/session";
import { Form } from "../../components/Form";
import { Hint, Pending } from "../../components/Page";
import { rooted } from "../../lib/address";
import { Door } from "./Door";

const REFUSED = "That is not this server's token. Copy it again from what wingtrace serve printed.";
const isRefusal = (address: string) => new URL(address).searchParams.has("refused");

async function withPassword({ login, password }: Record<string, string>) {
  await api.POST("/api/sign-in", { body: { login, password } });
  restart();
}

async function withToken({ token }: Record<string, string>) {
  const { url } = await request(withQuery(rooted("/api/sign-in"), { token }));
  if (isRefusal(url)) throw new Error(REFUSED);
  restart();
}

/** Shown in place of whatever address was opened, which then loads. */
export function SignIn() {
  const { data: ways, error } = useQuery({
    queryKey: ["ways"],
    queryFn: () => data(api.GET("/api/sign-in/ways")),
  });
  return (
    <Door title="Sign in">
      {!ways && <Pending error={error} />}
      {isRefusal(location.href) && <Alert color="red">{REFUSED}</Alert>}
      {ways?.password && (
        <>
          <Form action="Sign in" submit={withPassword}>
            <TextInput
              label="User name"
              name="login"
              autoComplete="username"
              autoCapitalize="none"
              spellCheck={false}
              required
              autoFocus
            />
            <PasswordInput label="Password" name="password" autoComplete="current-password" required />
          </Form>
          <Hint>An admin can invite you, or reset your password.</Hint>
        </>
      )}
      {ways?.password && ways.token && <Divider label="or" />}
      {ways?.token && (
        <>
          <Hint>Open the address that wingtrace serve printed, or paste the token from its end.</Hint>
          <Form row action="Use the token" submit={withToken}>
            <PasswordInput
              name="token"
              aria-label="Token"
              placeholder="Token"
              autoComplete="off"
              flex={1}
              required
              autoFocus={!ways.password}
            />
          </Form>
        </>
      )}
      {ways && !ways.password && !ways.token && (
        <Hint>
          This server has no accounts yet. Make the first admin on the server with <Code>wingtrace admin NAME</Code>,
          then reload this page.
        </Hint>
      )}
    </Door>
  );
}
