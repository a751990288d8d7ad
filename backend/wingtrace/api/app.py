"""Puts the routes, the guards and the frontend together."""

from fastapi import Depends, FastAPI
from starlette.middleware.trustedhost import TrustedHostMiddleware

from wingtrace import __version__
from wingtrace.api import (
    account,
    admin_people,
    admin_status,
    analyses,
    bin,
    datasets,
    edits,
    jobs,
    members,
    playback,
    replay,
    review,
    review_corrections,
    review_frames,
    review_stages,
    search,
    session,
    studies,
    tiles,
    uploads,
    weather,
)
from wingtrace.api.failures import explain_failures
from wingtrace.api.gate import Gate, refuse_broken_text
from wingtrace.api.pages import add_pages
from wingtrace.api.services import Server

_PEOPLE = (session, account, admin_people, admin_status)
_STUDIES = (studies, members, bin, search, uploads, datasets, edits, jobs, analyses, playback, tiles, weather)
_REVIEW = (review, review_frames, review_corrections, review_stages, replay)
# A web page can point its own name at 127.0.0.1; the Host header gives it away.
_LOCAL_NAMES = ["127.0.0.1", "localhost", "[::1]"]


def create_app(server: Server | None = None) -> FastAPI:
    """Without a server, the app can only describe itself."""
    root_path = server.store.settings.root_path if server else ""
    app = FastAPI(
        title="Wingtrace",
        version=__version__,
        docs_url=None,
        redoc_url=None,
        dependencies=[Depends(refuse_broken_text)],
        redirect_slashes=False,
    )
    app.state.server = server
    if not (server and server.store.settings.public_url):  # a lab server never takes its name from a request
        app.add_middleware(TrustedHostMiddleware, allowed_hosts=_LOCAL_NAMES, www_redirect=False)
    app.add_middleware(Gate, root_path=root_path)
    for routes in (*_PEOPLE, *_STUDIES, *_REVIEW):
        app.include_router(routes.router, prefix="/api")
    add_pages(app, root_path)
    explain_failures(app)
    return app
