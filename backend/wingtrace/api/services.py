"""What every route may need from the running server."""

from dataclasses import dataclass, field
from typing import Annotated

from fastapi import Depends, Request

from wingtrace.api.receiving import Receiver
from wingtrace.api.throttle import Throttle
from wingtrace.store.queue import Queue
from wingtrace.store.store import Store


@dataclass
class Server:
    store: Store
    queue: Queue
    token: str
    """Signs the owner in. Empty on a lab server."""
    identity: str
    receiver: Receiver = field(default_factory=Receiver)
    throttle: Throttle = field(default_factory=Throttle)

    def address(self, request: Request) -> str:
        """Where people open the app, with no slash at the end."""
        return self.store.settings.public_url or str(request.base_url).rstrip("/")

    def link(self, request: Request) -> str:
        """The request's own address as others reach it, whatever a proxy has made of it, and without its query."""
        path = request.url.path
        return self.address(request) + path[path.index("/api/studies/") :]


async def _server(request: Request) -> Server:
    return request.app.state.server  # type: ignore[no-any-return]


Services = Annotated[Server, Depends(_server)]
