"""What people add by hand: the table of animals, overruled flags and behaviour labels."""

from typing import Annotated

from fastapi import APIRouter, Body
from pydantic import BaseModel
from sqlalchemy import delete

from wingtrace.api.access import Editor, Viewer
from wingtrace.errors import InputError
from wingtrace.store import bin
from wingtrace.store.edits import check_animals, current_edits, deployment_rows, label_rows
from wingtrace.store.models import DeploymentRow, LabelRow, OverruleRow, User, new_id
from wingtrace.trajectory.deployments import Deployment
from wingtrace.trajectory.edits import Label, Overrule

router = APIRouter(prefix="/studies/{study_id}", tags=["edits"])


class DeploymentOut(Deployment):
    id: str


class DeploymentChange(Deployment):
    """Only the fields and attributes that are sent change. An empty attribute is removed."""

    individual: str = "unchanged"


class LabelOut(Label):
    stroke: str


class Stroke(BaseModel):
    stroke: str
    """What undoes these labels together."""


@router.get("/animals")
def list_animals(access: Viewer) -> list[DeploymentOut]:
    with access.server.store.read() as session:
        return [DeploymentOut.model_validate(row) for row in deployment_rows(session, access.study_id)]


@router.post("/animals", status_code=204)
def add_animals(body: Annotated[list[Deployment], Body(max_length=100_000)], access: Editor) -> None:
    with access.server.store.write() as session:
        session.add_all(DeploymentRow(study_id=access.study_id, **one.model_dump()) for one in body)
        check_animals(session, access.study_id)


@router.patch("/animals/{row_id}", status_code=204)
def change_animal(row_id: str, body: DeploymentChange, access: Editor) -> None:
    if not body.individual:
        raise InputError("An animal needs a name.")
    access.get(DeploymentRow, row_id)
    with access.server.store.write() as session:
        row = session.get_one(DeploymentRow, row_id)
        for name in body.model_fields_set - {"attributes"}:
            setattr(row, name, getattr(body, name))
        row.attributes = {name: value for name, value in (row.attributes | body.attributes).items() if value}
        check_animals(session, access.study_id)


@router.delete("/animals/{row_id}", status_code=204)
def delete_animal(row_id: str, access: Editor) -> None:
    """Puts the row in the bin."""
    bin.throw_away(access.server.store, DeploymentRow, access.get(DeploymentRow, row_id, binned=True).id)


@router.get("/overrules")
def list_overrules(access: Viewer) -> list[Overrule]:
    return current_edits(access.server.store, access.study_id, labels=False).overrules


@router.post("/overrules", status_code=204)
def overrule(body: Annotated[list[Overrule], Body(max_length=100_000)], access: Editor) -> None:
    """Puts fixes back in use, or leaves them out, in every dataset of the study that holds them."""
    with access.server.store.write() as session:
        for one in body:
            session.execute(delete(OverruleRow).filter_by(study_id=access.study_id, **one.model_dump(exclude={"use"})))
            session.add(OverruleRow(study_id=access.study_id, user_id=access.user_id, **one.model_dump()))


@router.get("/labels")
def list_labels(access: Viewer) -> list[LabelOut]:
    with access.server.store.read() as session:
        return [LabelOut.model_validate(row) for row in label_rows(session, access.study_id)]


@router.post("/labels", status_code=201)
def add_labels(body: Annotated[list[Label], Body(min_length=1, max_length=100_000)], access: Editor) -> Stroke:
    """The author defaults to the caller's name. On an account, another author is shown with that name beside it."""
    if any(one.end < one.start for one in body):
        raise InputError("A label ends before it starts. Check its times.")
    stroke = new_id()
    with access.server.store.write() as session:
        for one in body:
            columns = one.model_dump() | {"author": _author(one.author, access.user)}
            session.add(LabelRow(study_id=access.study_id, user_id=access.user_id, stroke=stroke, **columns))
    return Stroke(stroke=stroke)


@router.delete("/labels/{stroke}", status_code=204)
def undo_labels(stroke: str, access: Editor) -> None:
    """What the stroke covered shows again. Its rows are kept."""
    access.undo(LabelRow, stroke)


def _author(given: str, user: User) -> str:
    return f"{given} (entered by {user.name})" if given and user.login and given != user.name else given or user.name
