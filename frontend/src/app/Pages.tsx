import { Button } from "@mantine/core";
import type { ReactNode } from "react";
import { Link, Redirect, Route, Switch } from "wouter";

import { StudyRole } from "../api/roles";
import type { Account, Study } from "../api/types";
import { Empty } from "../components/Empty";
import { AccountPage } from "../features/account/AccountPage";
import { AddData } from "../features/add/AddData";
import { AdminPage } from "../features/admin/AdminPage";
import { AnalysesPage } from "../features/analyses/AnalysesPage";
import { BinPage } from "../features/bin/BinPage";
import { DataPage } from "../features/data/DataPage";
import { FindPage } from "../features/find/FindPage";
import { FlightsPage } from "../features/flights/FlightsPage";
import { MapPage } from "../features/map/MapPage";
import { Header } from "./Header";
import { Welcome } from "./Welcome";

export function Pages({ account, studies }: { account: Account; studies: Study[] }) {
  const framed = (page: ReactNode, study?: Study) => (
    <div className="app">
      <Header study={study} studies={studies} />
      <main>{page}</main>
    </div>
  );
  return (
    <Switch>
      <Route path="/studies/:id" nest>
        {({ id }) => {
          const study = studies.find((study) => study.id === id);
          if (!study) return framed(<NoSuchStudy />);
          return (
            <StudyRole value={study.role}>
              <AddData key={id} study={id}>
                {framed(<StudyPages study={id} />, study)}
              </AddData>
            </StudyRole>
          );
        }}
      </Route>
      <Route path="/account">{framed(<AccountPage />)}</Route>
      <Route path="/find">{framed(<FindPage />)}</Route>
      <Route path="/bin">{framed(<BinPage />)}</Route>
      <Route path="/admin">
        {framed(
          account.admin ? <AdminPage /> : <Empty title="This page is for admins" text="An admin can make you one." />,
        )}
      </Route>
      <Route>
        {studies.length ? (
          <Redirect to={`/studies/${studies.at(-1)!.id}`} replace />
        ) : (
          framed(<Welcome account={account} />)
        )}
      </Route>
    </Switch>
  );
}

function StudyPages({ study }: { study: string }) {
  return (
    <Switch>
      <Route path="/data">{() => <DataPage study={study} />}</Route>
      <Route path="/analyses" nest>
        {() => <AnalysesPage study={study} />}
      </Route>
      <Route path="/flights" nest>
        {() => <FlightsPage study={study} />}
      </Route>
      <Route>{() => <MapPage study={study} />}</Route>
    </Switch>
  );
}

function NoSuchStudy() {
  return (
    <Empty
      title="There is no such study"
      text="It may be in the bin, or not be shared with you. Its owner can restore it or share it."
    >
      <Button component={Link} href="~/">
        Open another
      </Button>
    </Empty>
  );
}
