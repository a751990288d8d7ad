import { Button, Group, NativeSelect, Select, Stack, Text } from "@mantine/core";
import { useQuery } from "@tanstack/react-query";
import { useState } from "react";

import { api, data, inStudy } from "../../api/client";
import { refreshStudies, useChange } from "../../api/queries";
import { useAccount } from "../../api/session";
import type { Role, Study } from "../../api/types";
import { Hint, Listing, Pending } from "../../components/Page";
import { RowButton } from "../../components/RowButton";
import { formatPerson } from "../../lib/format";

const MEMBER = "/api/studies/{study_id}/members/{user_id}";
const ROLES = [
  { value: "viewer", label: "Viewer", can: "sees and downloads all the data and results, nest sites included." },
  { value: "editor", label: "Editor", can: "also adds, labels and deletes data, and runs analyses." },
  { value: "owner", label: "Owner", can: "also shares, exports and deletes the study, and gets its original files." },
];
const OPTIONS = ROLES.map(({ value, label }) => ({ value, label }));

export const leaveStudy = (study_id: string, user_id: string) =>
  api.DELETE(MEMBER, { params: { path: { study_id, user_id } } });

export function Sharing({ study, onLeave }: { study: Study; onLeave: () => void }) {
  const me = useAccount().data!;
  const isOwner = study.role === "owner";
  const members = useQuery({
    queryKey: ["study", study.id, "members"],
    queryFn: () => data(api.GET("/api/studies/{study_id}/members", inStudy(study.id))),
  });
  const change = useChange(() => Promise.all([members.refetch(), refreshStudies()]));
  const share = (user_id: string, role: string) =>
    change.mutate(() =>
      api.PUT(MEMBER, { params: { path: { study_id: study.id, user_id } }, body: { role: role as Role } }),
    );
  if (!members.data) return <Pending error={members.error} />;
  return (
    <Stack>
      {isOwner && <AddMember members={members.data.map(({ id }) => id)} onAdd={share} />}
      <Listing
        columns={["Member", "Role"]}
        rows={members.data.map((member) => ({
          key: member.id,
          cells: [
            formatPerson(member) + (member.active ? "" : ", switched off"),
            isOwner ? (
              <NativeSelect
                size="xs"
                w={100}
                aria-label={`Role of ${member.name}`}
                data={OPTIONS}
                value={member.role}
                onChange={({ target }) => share(member.id, target.value)}
              />
            ) : (
              ROLES.find(({ value }) => value === member.role)!.label
            ),
          ],
          actions:
            member.id === me.id ? (
              <RowButton of={study.name} onClick={onLeave}>
                Leave
              </RowButton>
            ) : (
              isOwner && (
                <RowButton of={member.name} onClick={() => change.mutate(() => leaveStudy(study.id, member.id))}>
                  Remove
                </RowButton>
              )
            ),
        }))}
      />
      <div>
        {ROLES.map(({ label, can }) => (
          <Text key={label} size="xs" c="dimmed">
            <b>{label}</b>: {can}
          </Text>
        ))}
      </div>
    </Stack>
  );
}

function AddMember({ members, onAdd }: { members: string[]; onAdd: (user: string, role: string) => void }) {
  const { data: people, error } = useQuery({ queryKey: ["people"], queryFn: () => data(api.GET("/api/people")) });
  const [person, setPerson] = useState<string | null>(null);
  const [role, setRole] = useState("viewer");
  if (!people) return <Pending error={error} />;
  const others = people.filter(({ id }) => !members.includes(id));
  if (!others.length) return <Hint>There is nobody else to add. An admin invites people from the Admin page.</Hint>;
  return (
    <Group gap="xs" align="end" wrap="nowrap">
      <Select
        key={members.length}
        label="Add someone"
        placeholder="Type a name"
        flex={1}
        searchable
        nothingFoundMessage="Nobody of that name. An admin can invite them."
        data={others.map((other) => ({ value: other.id, label: formatPerson(other) }))}
        value={person}
        onChange={setPerson}
      />
      <NativeSelect label="Role" data={OPTIONS} value={role} onChange={({ target }) => setRole(target.value)} />
      <Button
        disabled={!person}
        onClick={() => {
          onAdd(person!, role);
          setPerson(null);
        }}
      >
        Add
      </Button>
    </Group>
  );
}
