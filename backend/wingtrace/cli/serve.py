"""`wingtrace serve`: the API, the frontend and a worker in one command."""

import gc
import html
import logging
import signal
import socket
import sys
import threading
import webbrowser
from contextlib import nullcontext
from pathlib import Path
from urllib.parse import quote

from wingtrace.errors import InputError
from wingtrace.logs import start_logging
from wingtrace.store.settings import Settings

log = logging.getLogger(__name__)


def serve(data_dir: Path | None, host: str, port: int, demo: bool, no_browser: bool, no_worker: bool) -> None:
    settings = Settings.from_environment(data_dir)
    listener = _listen(host, port, settings)
    start_logging("info" if settings.public_url else "warning")
    gc.disable()  # imports make no garbage worth the search
    import uvicorn

    from wingtrace.api.app import create_app
    from wingtrace.api.services import Server
    from wingtrace.cli.demo import add_demo_study
    from wingtrace.store.housekeeping import keeping_house
    from wingtrace.store.opening import identity_of, prepare_store
    from wingtrace.store.queue import Queue
    from wingtrace_worker.worker import Worker

    gc.freeze()
    gc.enable()
    queue, store = Queue(settings, poll_s=1), prepare_store(settings)
    if demo:
        add_demo_study(store)
    token = settings.owner_token()
    app = create_app(Server(store, queue, token, identity_of(store)))
    address = settings.public_url or f"http://127.0.0.1:{listener.getsockname()[1]}"
    # A lab server's output is its log, which holds no token.
    address += "" if settings.public_url else f"/api/sign-in?token={quote(token, safe='')}"
    # uvicorn passes the signal on once it has stopped, and the worker must get to stop too.
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))
    with keeping_house(store), nullcontext() if no_worker else Worker(store, queue, 2).running():
        if settings.public_url:
            log.info("The server is ready", extra={"url": address, "data": str(settings.data_dir)})
        else:
            print(
                f"Wingtrace keeps its data in {settings.data_dir}. Ctrl-C stops it. Open:\n\n    {address}\n",
                flush=True,
            )
            if not no_browser:
                threading.Thread(target=_open_browser, args=(address, settings.data_dir), daemon=True).start()
        # uvicorn's own access log would hold the token and tile keys.
        config = uvicorn.Config(
            app, log_config=None, access_log=False, timeout_graceful_shutdown=3, timeout_keep_alive=75
        )
        gc.freeze()  # or each full collection walks every library while requests wait
        uvicorn.Server(config).run([listener])


def _listen(host: str, port: int, settings: Settings) -> socket.socket:
    if host not in ("127.0.0.1", "localhost") and not settings.public_url:
        raise InputError("To serve other machines, set WINGTRACE_PUBLIC_URL to the address that people will open.")
    try:
        listener = socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except (OSError, OverflowError) as error:
        raise InputError(f"Port {port} cannot be used ({error}). Stop what uses it, or give --port N.") from error
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)  # or every small reply waits 40 ms
    return listener


def _open_browser(address: str, data_dir: Path) -> None:
    """By way of a private file, because other users of the machine can read a browser's command line."""
    page = data_dir / "open.html"
    page.touch(mode=0o600)
    link = html.escape(address)
    page.write_text(f'<meta http-equiv="refresh" content="0;url={link}"><a href="{link}">Open Wingtrace</a>', "utf-8")
    webbrowser.open(page.as_uri())
