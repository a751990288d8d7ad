import { useAccount } from "../../api/session";
import { Listing, Panel, Pending } from "../../components/Page";
import { count, formatMoment, formatPerson, formatUsage } from "../../lib/format";
import { PersonMenu } from "./PersonMenu";
import { useUsers } from "./queries";

export function People() {
  const { data: users, error } = useUsers();
  const me = useAccount().data!;
  return (
    <Panel title="People">
      {!users && <Pending error={error} />}
      <Listing
        columns={["Name", "Access", "Storage", "Owns", "Last seen"]}
        rows={(users ?? []).map((user) => ({
          key: user.id,
          cells: [
            formatPerson(user),
            !user.active ? "Switched off" : user.admin ? "Admin" : "Member",
            formatUsage(user),
            count(user.owned_studies, "study", "studies"),
            formatMoment(user.last_seen, "day"),
          ],
          actions: <PersonMenu user={user} isMe={user.id === me.id} everyone={users!} />,
        }))}
      />
    </Panel>
  );
}
