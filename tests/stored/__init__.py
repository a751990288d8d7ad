"""Data folders as each format's first release wrote them, with what its server answered. They never change."""

import json
import zipfile
from pathlib import Path

HERE = Path(__file__).parent


def unpack(name, folder):
    """Leaves the data folder at folder/data."""
    with zipfile.ZipFile(HERE / f"{name}.zip") as archive:
        archive.extractall(folder)
    return json.loads((folder / "recorded.json").read_text(encoding="utf-8"))
