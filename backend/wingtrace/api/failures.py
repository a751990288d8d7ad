"""The one place where errors become answers."""

import logging

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from sqlalchemy.exc import NoResultFound, OperationalError, TimeoutError

from wingtrace.analysis.contract import explain_invalid
from wingtrace.errors import InputError, NoRoom
from wingtrace.store.room import DISK_FULL, is_disk_full

log = logging.getLogger(__name__)


def explain_failures(app: FastAPI) -> None:
    @app.exception_handler(RequestValidationError)
    async def bad_request(request: Request, error: RequestValidationError) -> JSONResponse:
        problems = [problem | {"loc": problem["loc"][1:] or problem["loc"]} for problem in error.errors()]
        body = request.scope["route"].body_field
        known = getattr(body.field_info.annotation, "model_fields", ()) if body else ()
        return JSONResponse({"detail": explain_invalid(problems, known=known)}, 422)


def answer_to(error: Exception) -> JSONResponse:
    if isinstance(error, InputError) and not isinstance(error, NoRoom):
        return JSONResponse({"detail": str(error)}, 422)
    if isinstance(error, NoRoom) or is_disk_full(error):
        return JSONResponse({"detail": str(error) if isinstance(error, NoRoom) else DISK_FULL}, 507)
    if isinstance(error, OperationalError | TimeoutError):
        log.warning("The database does not answer", extra={"cause": str(getattr(error, "orig", error))})
        message = "The server's database does not answer just now. Try again shortly."
        return JSONResponse({"detail": message}, 503, {"Retry-After": "2"})
    if isinstance(error, NoResultFound):
        return JSONResponse({"detail": "That has just been deleted."}, 404)
    log.error("A request failed", exc_info=error)
    return JSONResponse({"detail": "Wingtrace failed on this request. Please report it, with the server's log."}, 500)
