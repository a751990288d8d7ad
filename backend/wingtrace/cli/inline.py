"""Runs an analysis on files, in this process."""

import shlex
import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from tqdm import tqdm

from wingtrace.analysis.context import Context, Input
from wingtrace.analysis.contract import Analysis, Parameters, validated
from wingtrace.analysis.inputs import import_dataset
from wingtrace.analysis.reading_options import without_edit_files
from wingtrace.analysis.report import write_result
from wingtrace.corrections import Correction
from wingtrace.errors import InputError, Question
from wingtrace.files import sha256
from wingtrace.tables.sources import Source, local_sources, unpack
from wingtrace.trajectory.animal_table import read_animals
from wingtrace.trajectory.edit_files import read_edits
from wingtrace.trajectory.edits import Edits, Label, Overrule
from wingtrace.trajectory.options import AnimalOptions


def run_inline(
    analysis: Analysis[Any],
    parameters: Parameters,
    paths: Mapping[str, list[str]],
    options: Mapping[str, Mapping[str, str]],
    out: Path,
) -> None:
    out = out.resolve()
    # Converted grids can be large, and the system's temporary folder is often in memory.
    beside = next(folder for folder in (out, *out.parents) if folder.exists())
    sources = {key: local_sources(patterns) for key, patterns in paths.items()}
    bar = tqdm(total=100, disable=None, leave=False, delay=0.5, bar_format="{l_bar}{bar}| {elapsed}")

    def report(done: float, message: str = "") -> None:
        bar.update(round(100 * done) - bar.n)

    with TemporaryDirectory(prefix=".wingtrace-", dir=beside, ignore_cleanup_errors=True) as name, bar:
        scratch, inputs = Path(name), {}
        for key, files in sources.items():
            bar.set_description(f"Reading {key}", refresh=False)
            kind = parameters.input_kinds()[key]
            own = without_edit_files(kind, options.get(key, {}))
            with _answerable(key):
                info, fingerprint = import_dataset(kind, unpack(files, scratch), own, scratch / key, report)
            originals = {sha256(file.path): file.path for file in files if kind == "recording"}
            inputs[key] = Input(
                ", ".join(paths[key]), scratch / key, fingerprint, originals, getattr(info, "deployments", ())
            )
        bar.set_description(analysis.name, refresh=False)
        edits, notes = _edits(options.get("tracks", {}), scratch)
        for key, one in inputs.items():
            if file := options.get(key, {}).get("corrections"):
                edits.corrections += _corrections(file, one, scratch, notes)
        context = Context(parameters, inputs, scratch / "kept", edits, report)
        context.notes += notes
        result = context.run(analysis)
        given = [source.path for files in sources.values() for source in files]
        for target in (out / f"{table}.csv" for table in result.tables):
            if target.exists() and any(map(target.samefile, given)):
                raise InputError(f"{target}: the result would replace this input. Give another --out folder.")
        write_result(result, analysis.question, context.provenance() | {"reading_options": dict(options)}, out)
    print(result.headline)
    for note in result.notes:
        print(f"Note: {note}", file=sys.stderr)


@contextmanager
def _answerable(key: str) -> Iterator[None]:
    try:
        yield
    except Question as question:
        raise InputError(f"{question} {question.remedy(f'{key}.', shlex.quote)}") from question


def _corrections(file: str, corrected: Input, scratch: Path, notes: list[str]) -> list[Correction]:
    given = read_edits(unpack(local_sources([file]), scratch), Correction)
    own = [one for one in given if one.recording in ("", corrected.fingerprint)]
    if given and not own:
        raise InputError(
            f"{file}: these corrections were made on other files than {corrected.name}, or with other names or reading "
            "options. If the footage is the same, remove the column `recording`."
        )
    if len(own) < len(given):
        notes.append(f"{file}: {len(given) - len(own)} of its corrections are of other recordings, and were left out.")
    return own


def _edits(options: Mapping[str, str], scratch: Path) -> tuple[Edits, list[str]]:
    """The edits in the files that the options name, and what was noted in reading them."""

    def files(name: str) -> list[Source]:
        return unpack(local_sources([options[name]]), scratch) if name in options else []

    edits = Edits(overrules=read_edits(files("overrules"), Overrule), labels=read_edits(files("labels"), Label))
    if "animals" not in options:
        return edits, []
    own = {key.removeprefix("animals."): value for key, value in options.items() if key.startswith("animals.")}
    with _answerable("tracks.animals"):
        table = read_animals(files("animals"), validated(AnimalOptions, own, "tracks.animals."))
    edits.animals = table.deployments
    return edits, [f"{options['animals']}: {note}" for note in table.notes]
