"""What every request passes through: a limit on its size, safe headers, a line in the log, and an answer to errors."""

import logging
import time

from fastapi import Request
from pydantic_core import from_json
from starlette.datastructures import MutableHeaders
from starlette.middleware.body_limit import RequestBodyLimitMiddleware
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from wingtrace import limits
from wingtrace.api.failures import answer_to
from wingtrace.errors import InputError

_HEADERS = {
    "Cache-Control": "private, no-cache",  # a proxy must not hand one person's answer to another
    "X-Content-Type-Options": "nosniff",
}
log = logging.getLogger("wingtrace.requests")


async def refuse_broken_text(request: Request) -> None:
    """JSON can spell half of a character, which no database or file can hold."""
    if not _is_upload(request.scope) and b"\\u" in (body := await request.body()):
        try:
            from_json(body)
        except ValueError as error:
            raise InputError(f"The request's text is not valid Unicode ({error}). Type or encode it again.") from error


def _is_upload(scope: Scope) -> bool:
    return scope["method"] == "PATCH" and scope["path"].split("/")[-5::3] == ["api", "uploads"]  # type: ignore[no-any-return]


class Gate:
    def __init__(self, app: ASGIApp, root_path: str) -> None:
        self._root_path = root_path
        self._open, self._limited = app, RequestBodyLimitMiddleware(app, limits.REQUEST_BYTES)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._open(scope, receive, send)
        scope["root_path"] = self._root_path  # routing then works whether or not the proxy has stripped it
        started, status, state = time.monotonic(), 0, scope.setdefault("state", {})

        async def reply(message: Message) -> None:
            nonlocal status
            if message["type"] == "http.response.start":
                status, headers = message["status"], MutableHeaders(scope=message)
                for name, value in _HEADERS.items():
                    headers.setdefault(name, value)
                if "/uploads" in scope["path"]:
                    headers["Tus-Resumable"], headers["Cache-Control"] = "1.0.0", "no-store"
            await send(message)

        # FastAPI reads a JSON body before it asks who sent it. An upload's is read afterwards, as a stream.
        try:
            await (self._open if _is_upload(scope) else self._limited)(scope, receive, reply)
        except Exception as error:
            if status:
                raise
            await answer_to(error)(scope, receive, reply)
        finally:
            # No query, header or body: they hold tokens and tile keys.
            about = {"method": scope["method"], "path": scope["path"], "status": status, "user": state.get("user_id")}
            about |= {"address": (scope.get("client") or [None])[0], "ms": round(1000 * (time.monotonic() - started))}
            log.log(
                logging.DEBUG if status == 200 and scope["path"].endswith("/health") else logging.INFO,
                "Request",
                extra=about,
            )
