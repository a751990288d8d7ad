import { ActionIcon, Menu, Modal, NativeSelect, TextInput } from "@mantine/core";
import { notifications } from "@mantine/notifications";
import { IconDots } from "@tabler/icons-react";
import { useState } from "react";

import { api, data } from "../../api/client";
import { refreshStudies, useChange } from "../../api/queries";
import type { User } from "../../api/types";
import { Confirm } from "../../components/Confirm";
import { Form } from "../../components/Form";
import { Hint } from "../../components/Page";
import { formatPerson } from "../../lib/format";
import { LinkDialog, type NewLink } from "./LinkDialog";
import { refreshAdmin } from "./queries";

export function PersonMenu({ user, isMe, everyone }: { user: User; isMe: boolean; everyone: User[] }) {
  const [dialog, setDialog] = useState<"quota" | "off" | "heir">();
  const [reset, setReset] = useState<NewLink>();
  const close = () => setDialog(undefined);
  const change = useChange(refreshAdmin);
  const params = { path: { user_id: user.id } };
  const patch = (body: { admin?: boolean; active?: boolean; quota_gb?: number | null }) =>
    api.PATCH("/api/admin/users/{user_id}", { params, body });
  const makeReset = async () => setReset(await data(api.POST("/api/admin/users/{user_id}/reset", { params })));
  async function setQuota({ gb }: Record<string, string>) {
    await patch({ quota_gb: gb ? Number(gb) : null });
    await refreshAdmin();
    close();
  }
  async function handOver({ to }: Record<string, string>) {
    await api.POST("/api/admin/users/{user_id}/hand-over", { params, body: { to } });
    await Promise.all([refreshAdmin(), refreshStudies()]);
    notifications.show({ message: "The studies that had no other owner are handed over." });
    close();
  }
  return (
    <>
      <Menu position="bottom-end">
        <Menu.Target>
          <ActionIcon size="sm" variant="subtle" color="gray" aria-label={`Manage ${user.name}`}>
            <IconDots size={16} />
          </ActionIcon>
        </Menu.Target>
        <Menu.Dropdown>
          <Menu.Item onClick={() => setDialog("quota")}>Set the quota…</Menu.Item>
          {user.active && user.login && (
            <Menu.Item onClick={() => change.mutate(makeReset)}>Make a password reset link</Menu.Item>
          )}
          {user.active && !isMe && (
            <>
              <Menu.Item onClick={() => change.mutate(() => patch({ admin: !user.admin }))}>
                {user.admin ? "Take admin away" : "Make admin"}
              </Menu.Item>
              <Menu.Item onClick={() => setDialog("off")}>Switch off…</Menu.Item>
            </>
          )}
          {!user.active && (
            <Menu.Item onClick={() => change.mutate(() => patch({ active: true }))}>Switch on</Menu.Item>
          )}
          {!user.active && user.owned_studies > 0 && (
            <Menu.Item onClick={() => setDialog("heir")}>Hand their studies over…</Menu.Item>
          )}
        </Menu.Dropdown>
      </Menu>
      <Modal opened={dialog === "quota"} onClose={close} title={`Quota of ${user.name}`}>
        <Form action="Save" submit={setQuota}>
          <TextInput
            type="number"
            step="any"
            min={0.001}
            name="gb"
            label="Quota in GB"
            description="Leave it empty for the server's own quota."
            defaultValue={user.own_quota_gb ?? ""}
            data-autofocus
          />
        </Form>
      </Modal>
      <Modal opened={dialog === "heir"} onClose={close} title={`Hand over the studies of ${user.name}`}>
        <Form action="Hand over" submit={handOver}>
          <Hint>This is for the studies that have no other owner who can sign in.</Hint>
          <NativeSelect
            name="to"
            label="New owner"
            required
            data={[
              { value: "", label: "Choose someone" },
              ...everyone.filter(({ active }) => active).map((one) => ({ value: one.id, label: formatPerson(one) })),
            ]}
          />
        </Form>
      </Modal>
      <Confirm
        opened={dialog === "off"}
        title={`Switch off ${user.name}?`}
        text="They are signed out and their API tokens end. Their studies stay, and you can switch the account on again."
        action="Switch off"
        refusal="Leave it on"
        onClose={close}
        onConfirm={() => change.mutate(() => patch({ active: false }))}
      />
      {reset && <LinkDialog title="Password reset" made={reset} onClose={() => setReset(undefined)} />}
    </>
  );
}
