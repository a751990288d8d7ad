import { Modal, NativeSelect, Stack, Text, TextInput } from "@mantine/core";
import { useQuery } from "@tanstack/react-query";
import { useState } from "react";

import { api, data } from "../../api/client";
import { useChange } from "../../api/queries";
import { Confirm } from "../../components/Confirm";
import { CopyField } from "../../components/Copy";
import { Form } from "../../components/Form";
import { Listing, Panel, Pending } from "../../components/Page";
import { RowButton } from "../../components/RowButton";
import { formatMoment } from "../../lib/format";
import { connectCode, python } from "../../lib/notebook";

const LIFETIMES = [
  { value: "", label: "Until revoked" },
  ...[1, 7, 30, 90, 365].map((days) => ({ value: String(days), label: days > 1 ? `${days} days` : "1 day" })),
];

export function Tokens() {
  const {
    data: tokens,
    error,
    refetch,
  } = useQuery({ queryKey: ["tokens"], queryFn: () => data(api.GET("/api/me/tokens")) });
  const [fresh, setFresh] = useState<string>();
  const [revoking, setRevoking] = useState<{ id: string; name: string }>();
  const change = useChange(refetch);
  async function create({ name, days }: Record<string, string>) {
    setFresh((await data(api.POST("/api/me/tokens", { body: { name, days: Number(days) || null } }))).token);
    await refetch();
  }
  return (
    <Panel title="API tokens" text="For notebooks and scripts. A token can do whatever you can.">
      {!tokens && <Pending error={error} />}
      <Listing
        columns={["Name", "Made", "Last used", "Expires"]}
        rows={(tokens ?? []).map((token) => ({
          key: token.id,
          cells: [token.name, ...[token.created, token.used, token.expires].map((time) => formatMoment(time, "day"))],
          actions: (
            <RowButton of={token.name} onClick={() => setRevoking(token)}>
              Revoke
            </RowButton>
          ),
        }))}
      />
      <Form row action="Make a token" submit={create}>
        <TextInput label="What it is for" name="name" placeholder="My notebooks" maxLength={200} flex={1} required />
        <NativeSelect label="Lifetime" name="days" data={LIFETIMES} />
      </Form>
      {fresh && (
        <Modal opened onClose={() => setFresh(undefined)} title="Your new token" size="xl" closeOnClickOutside={false}>
          <Stack>
            <Text size="sm">Copy it now: it is not shown again. Keep it out of notebooks that you share.</Text>
            <CopyField label="Token" value={fresh} />
            <CopyField label="In a notebook" value={connectCode(python(fresh))} />
          </Stack>
        </Modal>
      )}
      {revoking && (
        <Confirm
          title={`Revoke ${revoking.name}?`}
          text="Whatever uses this token stops working at once."
          action="Revoke"
          onClose={() => setRevoking(undefined)}
          onConfirm={() =>
            change.mutate(() =>
              api.DELETE("/api/me/tokens/{token_id}", { params: { path: { token_id: revoking.id } } }),
            )
          }
        />
      )}
    </Panel>
  );
}
