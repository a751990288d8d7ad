"""Reads lenses from any program's files, and writes lenses.json."""

import json
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import PurePosixPath

from pydantic import ValidationError

from wingtrace.errors import InputError, listed
from wingtrace.tables.sources import Source
from wingtrace.tables.table import NotATable
from wingtrace.vision.files import argus, documents
from wingtrace.vision.files.options import LensOptions
from wingtrace.vision.files.text import read_each, rows_of, text_of
from wingtrace.vision.inputs import Lenses
from wingtrace.vision.lens import Lens
from wingtrace.vision.names import natural_order

LENSES_FILE = "lenses.json"


def read_lenses(sources: Sequence[Source], options: LensOptions) -> Lenses:
    notes: list[str] = []
    found = read_each(sources, lambda source: _read(source, options, notes), "a lens")
    if len(found) == 1:
        ((source, lenses),) = found.items()
        return Lenses(lenses={name or source.stem: lenses[name] for name in natural_order(lenses)}, notes=notes)
    stems = Counter(source.stem for source in found)
    named = [
        (name if len(lenses) > 1 else _name_of(source, name, stems[source.stem] > 1), lens)
        for source, lenses in found.items()
        for name, lens in lenses.items()
    ]
    if twice := [name for name, times in Counter(name for name, _ in named).items() if times > 1]:
        raise InputError(f"Several files have a lens for {listed(twice)}. Name each file after its camera.")
    return Lenses(lenses={name: dict(named)[name] for name in natural_order(dict(named))}, notes=notes)


def lenses_json(lenses: Mapping[str, Lens]) -> bytes:
    return json.dumps({name: lens.model_dump(exclude_none=True) for name, lens in lenses.items()}, indent=1).encode()


@contextmanager
def well_formed(what: str) -> Iterator[None]:
    """A document can lack any key, or hold anything under it."""
    try:
        yield
    except InputError:
        raise
    except ValidationError as error:
        problem = error.errors()[0]
        where = ".".join(map(str, problem["loc"])) or "the text"
        raise InputError(f"it is not {what} ({where}: {problem['msg']:.100}). Mend or export it again.") from error
    except (LookupError, TypeError, ValueError, OverflowError) as error:
        cause = f"it lacks {error}" if isinstance(error, KeyError) else f"{error!s:.100}"
        raise InputError(f"it is not {what} ({cause}). Mend or export it again.") from error


def _name_of(source: Source, own: str, stem_is_shared: bool) -> str:
    """Files that are all called lenses.json go by their folders, or by the names in them."""
    if own and source.stem.startswith("lenses") and own != "camera":
        return own
    return (PurePosixPath(source.name).parent.name if stem_is_shared else "") or source.stem


def _read(source: Source, options: LensOptions, notes: list[str]) -> dict[str, Lens]:
    with well_formed("a whole lens"):
        if not source.is_workbook() and documents.is_document(text := text_of(source)):
            return documents.read_document(text, options, notes)
        rows = rows_of(source)
        if any(map(argus.names_modes, rows[:20])):
            return {"": argus.read_mode(rows, options, notes)}
        if argus.is_profile(rows):
            return argus.read_profile(rows, options)
    raise NotATable(
        "it holds no lens. Give a lenses.json, a calibration from OpenCV or Gyroflow, an Argus table, a .rad file, or "
        "a camera profile with 7 or 12 numbers on each line."
    )
