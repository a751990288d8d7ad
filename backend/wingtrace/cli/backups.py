"""`wingtrace backup` and `wingtrace restore`."""

import sys
from functools import partial
from pathlib import Path

from tqdm import tqdm

from wingtrace.errors import InputError, listed
from wingtrace.store import backup
from wingtrace.store.opening import open_store, prepare_store
from wingtrace.store.settings import Settings

_bar = partial(tqdm, unit=" files", disable=None, leave=False)


def back_up(data_dir: Path | None, folder: Path) -> None:
    made, manifest = backup.back_up(open_store(Settings.from_environment(data_dir)), folder, _bar)
    print(f"Backed up {_amount(manifest)} to {made}")
    if manifest.faults:
        raise InputError(
            f"The data folder is damaged: {listed(manifest.faults)}. The backup has everything else. "
            "Copy those files back from an earlier backup, and check the disk."
        )


def restore(data_dir: Path | None, folder: Path) -> None:
    used, manifest = backup.restore(prepare_store(Settings.from_environment(data_dir)), folder, _bar)
    print(f"Restored {_amount(manifest)} from {used}")
    if manifest.faults:
        print(f"Note: when it was made, {listed(manifest.faults)}.", file=sys.stderr)


def _amount(manifest: backup.Manifest) -> str:
    return f"{len(manifest.files):,} files ({sum(entry.size for entry in manifest.files.values()) / 1e6:,.1f} MB)"
