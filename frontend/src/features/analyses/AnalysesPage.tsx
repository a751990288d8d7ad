import { Container } from "@mantine/core";
import { Route, Switch } from "wouter";

import { useAnalyses } from "../../api/queries";
import { useCanEdit } from "../../api/roles";
import { AnalysisForm } from "./AnalysisForm";
import { Catalogue } from "./Catalogue";
import { ResultPage } from "./ResultPage";

export function AnalysesPage({ study }: { study: string }) {
  const { data: analyses } = useAnalyses();
  const canEdit = useCanEdit();
  if (!analyses) return null;
  const named = (name: string) => analyses.find((analysis) => analysis.name === name);
  return (
    <Container size={980} py="md">
      <Switch>
        <Route path="/results/:id">{({ id }) => <ResultPage key={id} study={study} id={id} named={named} />}</Route>
        {canEdit &&
          analyses.map((analysis) => (
            <Route key={analysis.name} path={`/${analysis.name}`}>
              <AnalysisForm study={study} analysis={analysis} />
            </Route>
          ))}
        <Route>
          <Catalogue study={study} analyses={analyses} named={named} />
        </Route>
      </Switch>
    </Container>
  );
}
