"""The catalogue, and one route for each analysis in it."""

from functools import cache
from typing import Any

from fastapi import APIRouter
from pydantic import BaseModel

from wingtrace.analysis.catalogue import catalogue
from wingtrace.analysis.contract import Analysis, Parameters
from wingtrace.api.access import Editor
from wingtrace.api.identity import Caller
from wingtrace.api.schemas import JobOut
from wingtrace.store.analysing import find_inputs
from wingtrace.store.edits import take_snapshot
from wingtrace.store.models import Job

router = APIRouter(tags=["analyses"])


class AnalysisOut(BaseModel):
    name: str
    question: str
    description: str
    section: str
    tables: dict[str, str]
    parameters: dict[str, Any]
    """A JSON schema, from which the browser builds its form."""


@router.get("/analyses")
def list_analyses(_: Caller) -> list[AnalysisOut]:
    return _described()


@cache
def _described() -> list[AnalysisOut]:
    return [
        AnalysisOut.model_validate(
            vars(analysis) | {"section": analysis.section, "parameters": analysis.parameters.model_json_schema()}
        )
        for analysis in catalogue().values()
    ]


def _add_route(analysis: Analysis[Any]) -> None:
    def start(body: Parameters, access: Editor) -> JobOut:
        with access.server.store.read() as session:
            find_inputs(access.server.store, session, access.study_id, body)
        edits, parameters = take_snapshot(access.server.store, access.study_id), body.model_dump(mode="json")
        return access.submit(Job(kind="analysis", name=analysis.name, lane="long", parameters=parameters, edits=edits))

    start.__annotations__["body"] = analysis.parameters
    path = f"/studies/{{study_id}}/analyses/{analysis.name}"
    router.post(path, status_code=202, name=f"run_{analysis.name}", description=analysis.description)(start)


for _analysis in catalogue().values():
    _add_route(_analysis)
