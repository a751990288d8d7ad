import { Page, Pending } from "../../components/Page";
import { Health } from "./Health";
import { Invitations } from "./Invitations";
import { People } from "./People";
import { useStatus } from "./queries";
import { Queue, Workers } from "./Work";

export function AdminPage() {
  const { data: status, error, dataUpdatedAt } = useStatus();
  return (
    <Page title="Admin">
      {(!status || error) && <Pending error={error} />}
      {status && <Health status={status} asOf={dataUpdatedAt} />}
      <People />
      <Invitations />
      {status && <Workers status={status} />}
      {status && <Queue status={status} />}
    </Page>
  );
}
