from typing import Annotated

from fastapi import APIRouter, Query

from wingtrace.api.identity import Caller
from wingtrace.api.services import Services
from wingtrace.store import search

router = APIRouter(tags=["search"])


@router.get("/search")
def find_data(query: Annotated[search.Query, Query()], caller: Caller, server: Services) -> search.Hits:
    """Uploaded tracks with a fix in use that meets every condition, and grids and layers that overlap."""
    return search.search(server.store, caller.user.id, query)
