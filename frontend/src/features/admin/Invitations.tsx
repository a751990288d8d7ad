import { TextInput } from "@mantine/core";
import { useState } from "react";

import { api, data } from "../../api/client";
import { useChange } from "../../api/queries";
import { Form } from "../../components/Form";
import { Listing, Panel } from "../../components/Page";
import { RowButton } from "../../components/RowButton";
import { formatMoment } from "../../lib/format";
import { LinkDialog, type NewLink } from "./LinkDialog";
import { refreshAdmin, useInvitations } from "./queries";

export function Invitations() {
  const { data: invitations = [] } = useInvitations();
  const [made, setMade] = useState<NewLink>();
  const change = useChange(refreshAdmin);
  const withdraw = (invitation_id: string) =>
    change.mutate(() => api.DELETE("/api/admin/invitations/{invitation_id}", { params: { path: { invitation_id } } }));
  async function invite({ name }: Record<string, string>) {
    setMade(await data(api.POST("/api/admin/invitations", { body: { name } })));
    await refreshAdmin();
  }
  return (
    <Panel title="Invitations" text="Each link lets one person make an account.">
      <Listing
        columns={["For", "Made", "Expires"]}
        rows={invitations.map(({ id, name, created, expires }) => ({
          key: id,
          cells: [name, formatMoment(created), formatMoment(expires)],
          actions: (
            <RowButton of={name} onClick={() => withdraw(id)}>
              Withdraw
            </RowButton>
          ),
        }))}
      />
      <Form row action="Make a link" submit={invite}>
        <TextInput label="Whom it is for" name="name" autoComplete="off" maxLength={200} w={320} required />
      </Form>
      {made && <LinkDialog title="Invitation" made={made} onClose={() => setMade(undefined)} />}
    </Panel>
  );
}
