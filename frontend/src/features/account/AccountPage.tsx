import { PasswordInput, Progress, Text, TextInput } from "@mantine/core";
import { notifications } from "@mantine/notifications";

import { api } from "../../api/client";
import { refreshAccount, useAccount } from "../../api/session";
import { Form } from "../../components/Form";
import { KnownLogin, NewPassword } from "../../components/NewPassword";
import { Page, Panel } from "../../components/Page";
import { formatUsage } from "../../lib/format";
import { Tokens } from "./Tokens";

async function rename({ name }: Record<string, string>) {
  await api.PATCH("/api/me", { body: { name } });
  await refreshAccount();
  notifications.show({ message: "Your name is saved." });
}

async function changePassword({ current, fresh }: Record<string, string>) {
  await api.PUT("/api/me/password", { body: { current, new: fresh } });
  notifications.show({ message: "Your password is changed." });
}

export function AccountPage() {
  const account = useAccount().data!;
  const { login, used_bytes: used, quota_bytes: quota } = account;
  return (
    <Page title="Account" text={login ? `Your user name is ${login}.` : undefined} size={760}>
      <Panel title="Name" text="Others see it on the studies that you share and on your labels.">
        <Form row action="Save" submit={rename}>
          <TextInput
            aria-label="Your name"
            name="name"
            defaultValue={account.name}
            autoComplete="name"
            maxLength={200}
            flex={1}
            required
          />
        </Form>
      </Panel>
      <Panel title="Storage" text="What is in the bin counts until it is removed for good.">
        <Text size="sm">
          {formatUsage(account)} used{quota === null && ", with no quota"}.
        </Text>
        {quota !== null && (
          <Progress value={(100 * used) / quota} color={used > 0.9 * quota ? "red" : undefined} aria-label="Used" />
        )}
      </Panel>
      <Tokens />
      {login && (
        <Panel
          title="Password"
          text="Changing it signs out your other browsers, and ends the tile addresses that you have copied."
        >
          <Form action="Change the password" submit={changePassword}>
            <KnownLogin login={login} />
            <PasswordInput label="Current password" name="current" autoComplete="current-password" required />
            <NewPassword label="New password" name="fresh" />
          </Form>
        </Panel>
      )}
    </Page>
  );
}
