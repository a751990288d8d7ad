"""Builds the frontend into the wheel, so that only the build needs Node."""

import shutil
import subprocess
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class FrontendHook(BuildHookInterface[Any]):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        if version == "editable":  # in a checkout, make keeps the frontend up to date
            return
        if not (npm := shutil.which("npm")):
            raise RuntimeError("Building Wingtrace needs Node.js 26, and npm is not on the PATH.")
        for arguments in (["ci", "--no-audit", "--no-fund"], ["run", "build"]):
            subprocess.run([npm, *arguments], cwd=Path(self.root) / "frontend", check=True)
