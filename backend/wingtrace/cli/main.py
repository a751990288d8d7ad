"""Parses the command line. Each command's libraries load only when it runs."""

import argparse
import atexit
import gc
import pkgutil
import sys
import threading
from collections.abc import Sequence
from pathlib import Path

from wingtrace import __version__
from wingtrace.errors import InputError
lazy from wingtrace.cli.run import run


def main(argv: Sequence[str] | None = None) -> int:
    parser = _parser()
    arguments, rest = parser.parse_known_args(argv)
    options = vars(arguments)
    try:
        if (command := options.pop("command")) == "run":
            if argv is None:
                _hurry()

            run(rest)
        elif rest:
            parser.error(f"unrecognized arguments: {' '.join(rest)}")
        elif command:
            pkgutil.resolve_name(f"wingtrace.cli.{options.pop('function')}")(**options)
        else:
            parser.print_help()
    except InputError as error:
        print(f"wingtrace: {error}", file=sys.stderr)
        return 2
    except BrokenPipeError:  # as with `| head`
        return 141
    except OSError as error:
        print(f"wingtrace: {error}. Check the path, its permissions and the free space.", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        return 130
    return 0


def _hurry() -> None:
    """Loading and unloading the libraries leaves little garbage, and searching for it takes a third of the time."""
    usual = threading.Timer(3, gc.set_threshold, gc.get_threshold())
    usual.daemon = True
    usual.start()
    gc.set_threshold(200_000)
    atexit.register(gc.freeze)


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        "wingtrace", description="Replay animal tracks over the weather, and analyse them."
    )
    parser.add_argument("--version", action="version", version=__version__)
    commands = parser.add_subparsers(dest="command", metavar="COMMAND")

    def add(name: str, function: str, summary: str) -> argparse.ArgumentParser:
        command = commands.add_parser(name, help=summary, description=f"{summary[0].upper()}{summary[1:]}.")
        command.set_defaults(function=function)
        where = "default: WINGTRACE_DATA_DIR, or your user's data folder"
        command.add_argument("--data-dir", type=Path, metavar="DIR", help=where)
        return command

    serve = add("serve", "serve:serve", "start the web application")
    serve.add_argument("--demo", action="store_true", help="add a simulated study, if it is not there yet")
    serve.add_argument("--port", type=int, default=8000, metavar="N", help="default: 8000")
    serve.add_argument("--host", default="127.0.0.1", help="any other than 127.0.0.1 needs WINGTRACE_PUBLIC_URL")
    serve.add_argument("--no-browser", action="store_true", help="only print the address")
    serve.add_argument("--no-worker", action="store_true", help="leave all jobs to `wingtrace worker`")
    commands.add_parser("run", add_help=False, help="run an analysis on files, without a server")

    worker = add("worker", "worker:work", "run a server's jobs, on this or another machine")
    slots = "how many analyses it runs at once, beside as many imports (default: 2)"
    worker.add_argument("--slots", type=int, choices=range(1, 65), default=2, metavar="N", help=slots)
    worker.add_argument("--check", action="store_true", help="only say whether a worker is alive on this machine")

    admin = add("admin", "admin:make_admin", "make an admin's account, or give an account a new password as an admin")
    admin.add_argument("login", metavar="USER_NAME")
    admin.add_argument("--name", help="the name that others see")

    backup = add("backup", "backups:back_up", "copy all studies and accounts, while the server runs")
    backup.add_argument("folder", type=Path, metavar="FOLDER", help="each backup is a dated folder in it")
    restore = add("restore", "backups:restore", "bring a backup back, into a deployment that has no studies")
    restore.add_argument("folder", type=Path, metavar="FOLDER", help="one backup, or a folder of them for the newest")
    restore.add_argument("--anyway", action="store_true", help="leave out damaged files, and restore all else")
    return parser
