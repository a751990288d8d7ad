import os
import subprocess
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import parse_qs, urlsplit

from harness.deployment import COMMAND, client


@dataclass
class Running:
    process: subprocess.Popen
    address: str
    data: Path

    def __post_init__(self):
        self.port = urlsplit(self.address).port
        self.url = f"http://127.0.0.1:{self.port}"
        self.token = parse_qs(urlsplit(self.address).query)["token"][0]

    def http(self, signed_in=True):
        return client(self.url, self.token if signed_in else None)


@contextmanager
def serving(data, *options, port=0, command=COMMAND, **settings):
    """`wingtrace serve` as a laptop's owner starts it, found by the address that it prints."""
    settings.setdefault("env", {name: value for name, value in os.environ.items() if "WINGTRACE" not in name})
    arguments = [command, "serve", "--no-browser", "--port", str(port), "--data-dir", data, *options]
    with subprocess.Popen(arguments, stdout=subprocess.PIPE, text=True, encoding="utf-8", **settings) as process:
        try:
            yield Running(process, next(line.strip() for line in process.stdout if "http://" in line), data)
        finally:
            process.terminate()
            process.wait(20)
