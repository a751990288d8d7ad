"""`wingtrace backup` and `wingtrace restore`."""

from functools import partial
from pathlib import Path

from tqdm import tqdm

from wingtrace.errors import InputError, listed
from wingtrace.store import backup
from wingtrace.store.opening import describe, open_store, prepare_store
from wingtrace.store.settings import Settings

_bar = partial(tqdm, unit=" files", disable=None, leave=False)


def back_up(data_dir: Path | None, folder: Path) -> None:
    store = open_store(Settings.from_environment(data_dir))
    made, manifest = backup.back_up(store, folder, _bar)
    print(f"Backed up {_amount(manifest)}\n  from {describe(store)}\n  to {made}")
    if manifest.faults:
        raise InputError(
            f"The data folder is damaged: {listed(manifest.faults)}. The backup has everything else, and the earlier "
            "copy of any such file that it could find. Copy those back to the same paths, and check the disk."
        )


def restore(data_dir: Path | None, folder: Path, anyway: bool) -> None:
    store = prepare_store(Settings.from_environment(data_dir))
    used, manifest = backup.restore(store, folder, _bar, anyway)
    print(f"Restored {_amount(manifest)}\n  from {used}\n  to {describe(store)}")
    if manifest.accounts:
        print("Each person sees their own studies, as before, and signs in with the same password.")
    if manifest.faults:
        print(f"Check these: {listed(manifest.faults)}.")


def _amount(manifest: backup.Manifest) -> str:
    size = sum(entry.size for entry in manifest.files.values()) / 1e6
    return (
        f"studies: {manifest.studies}, accounts: {manifest.accounts}, files: {len(manifest.files):,} ({size:,.1f} MB)"
    )
