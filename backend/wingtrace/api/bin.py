"""The bin: what was deleted in the caller's studies."""

from datetime import datetime
from typing import Any, Literal

from fastapi import APIRouter, HTTPException
from pydantic import BaseModel
from sqlalchemy import func, select

from wingtrace.api.access import Access, Editor, Owner, OwnerEvenInBin
from wingtrace.api.identity import Caller
from wingtrace.api.services import Services
from wingtrace.store import bin
from wingtrace.store.models import Dataset, DeploymentRow, Job, Member, Role, Study

router = APIRouter(tags=["bin"])
PartKind = Literal["dataset", "result", "animal"]
_PARTS: dict[PartKind, type[Dataset | Job | DeploymentRow]] = {
    "dataset": Dataset,
    "result": Job,
    "animal": DeploymentRow,
}
_NAMES: dict[PartKind, Any] = {
    "dataset": Dataset.name,
    "result": Job.name,
    "animal": DeploymentRow.individual + func.coalesce(", tag " + DeploymentRow.tag, ""),
}


class BinItem(BaseModel):
    kind: Literal["study"] | PartKind
    id: str
    name: str
    deleted: datetime
    study_id: str
    study: str
    role: Role
    """An editor can restore it, and an owner can also remove it for good."""


@router.get("/bin")
def list_bin(caller: Caller, server: Services) -> list[BinItem]:
    """Newest first."""
    fields = list(BinItem.model_fields)[1:]
    with server.store.read(binned=True) as session:
        about, own = (Study.id, Study.name, Member.role), Member.user_id == caller.user.id
        studies = select(Study.id, Study.name, Study.deleted, *about).join(Member).where(own, Member.role == "owner")
        found = [("study", row) for row in session.execute(studies.where(Study.deleted.is_not(None)))]
        for kind, table in _PARTS.items():
            name = _NAMES[kind]
            parts = select(table.id, name, table.deleted, *about).join_from(table, Study).join(Member)
            shown = own, Member.role != "viewer", Study.deleted.is_(None), table.deleted.is_not(None)
            found += [(kind, row) for row in session.execute(parts.where(*shown))]
    items = [BinItem.model_validate(dict(zip(fields, row, strict=True)) | {"kind": kind}) for kind, row in found]
    return sorted(items, key=lambda item: item.deleted, reverse=True)


@router.post("/studies/{study_id}/bin/study/restore", status_code=204)
def restore_study(access: OwnerEvenInBin) -> None:
    bin.restore(access.server.store, Study, access.study_id)


@router.delete("/studies/{study_id}/bin/study", status_code=204)
def purge_study(access: OwnerEvenInBin) -> None:
    """Removes a study that is in the bin, for good."""
    _purge(access, Study, access.study_id)


@router.post("/studies/{study_id}/bin/{kind}/{item_id}/restore", status_code=204)
def restore_item(kind: PartKind, item_id: str, access: Editor) -> None:
    bin.restore(access.server.store, _PARTS[kind], access.get(_PARTS[kind], item_id, binned=True).id)


@router.delete("/studies/{study_id}/bin/{kind}/{item_id}", status_code=204)
def purge_item(kind: PartKind, item_id: str, access: Owner) -> None:
    """Removes it for good, with the uploads that no other dataset was read from."""
    _purge(access, _PARTS[kind], access.get(_PARTS[kind], item_id, binned=True).id)


def _purge(access: Access, table: type[bin.Item], id: str) -> None:
    if not bin.purge(access.server.store, table, id):
        raise HTTPException(404, "That is not in the bin. Only what has been deleted can be removed for good.")
