"""Wingtrace: replay animal tracks over the weather, and learn what the paths mean."""

from wingtrace.errors import InputError, Question
lazy from wingtrace.client.lab import Lab

__version__ = "0.1.0"
__all__ = ["InputError", "Question", "__version__", "connect"]


def connect(url: str = "http://127.0.0.1:8000", token: str | None = None, *, progress: bool = True) -> Lab:
    """Connect to a running server. The token defaults to the WINGTRACE_TOKEN environment variable."""
    return Lab(url, token, progress=progress)
