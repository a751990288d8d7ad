"""The frontend. Every address that is not the API's or an asset's gets its one page."""

import html

from fastapi import FastAPI, HTTPException, Request, Response
from fastapi.responses import HTMLResponse, JSONResponse
from fastapi.staticfiles import StaticFiles

from wingtrace.files import STATIC


def add_pages(app: FastAPI, root_path: str) -> None:
    root = html.escape(root_path)
    # Not a mount, which would need the proxy to leave the sub-path on.
    assets = StaticFiles(directory=STATIC / "assets", check_dir=False)

    @app.api_route("/assets/{path:path}", methods=["GET", "HEAD"], include_in_schema=False)
    async def asset(path: str, request: Request) -> Response:
        response = await assets.get_response(path, request.scope)
        response.headers["Cache-Control"] = "public, max-age=31536000, immutable"  # their names hold their hashes
        return response

    def page() -> Response:
        text = (STATIC / "index.html").read_text(encoding="utf-8").replace('"./assets/', f'"{root}/assets/')
        text = text.replace('name="root" content=""', f'name="root" content="{root}"')
        return HTMLResponse(text)

    @app.exception_handler(404)
    async def not_found(request: Request, error: HTTPException) -> Response:
        path = request.url.path.removeprefix(f"{root_path}/").lstrip("/")
        if request.method in ("GET", "HEAD") and not path.startswith(("api/", "assets/")):
            return page()
        return JSONResponse({"detail": error.detail}, 404)
