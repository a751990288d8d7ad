"""What every request passes through: a limit on its size, safe headers, a line in the log, and an answer to errors."""

import logging
import time

from starlette.datastructures import MutableHeaders
from starlette.middleware.body_limit import RequestBodyLimitMiddleware
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from wingtrace import limits
from wingtrace.api.failures import answer_to

_HEADERS = {
    "Cache-Control": "private, no-cache",  # a proxy must not hand one person's answer to another
    "X-Content-Type-Options": "nosniff",
}
log = logging.getLogger("wingtrace.requests")


class Gate:
    def __init__(self, app: ASGIApp) -> None:
        self._open, self._limited = app, RequestBodyLimitMiddleware(app, limits.REQUEST_BYTES)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._open(scope, receive, send)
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
        streamed = scope["method"] == "PATCH" and scope["path"].split("/")[-5::3] == ["api", "uploads"]
        try:
            await (self._open if streamed else self._limited)(scope, receive, reply)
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
