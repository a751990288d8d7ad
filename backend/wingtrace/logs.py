"""The log: one JSON object a line, on standard error."""

import logging
import os

from pythonjsonlogger.json import JsonFormatter

from wingtrace.errors import InputError


def start_logging(default: str = "warning") -> None:
    """Libraries log warnings only, as their other records can hold addresses with passwords."""
    name = os.environ.get("WINGTRACE_LOG_LEVEL") or default
    if (level := logging.getLevelNamesMapping().get(name.upper())) is None:
        raise InputError(f"WINGTRACE_LOG_LEVEL cannot be '{name}'. Choose info, warning or error.")
    handler = logging.StreamHandler()
    fields = {"levelname": "level", "name": "logger"}
    handler.setFormatter(JsonFormatter(["levelname", "name", "message"], rename_fields=fields, timestamp="time"))
    logging.basicConfig(level=max(level, logging.WARNING), handlers=[handler])
    logging.captureWarnings(True)
    for package in ("wingtrace", "wingtrace_worker"):
        logging.getLogger(package).setLevel(level)
