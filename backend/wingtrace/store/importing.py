"""The import job: from uploads to datasets."""

import re
from collections.abc import Callable
from functools import partial
from itertools import takewhile
from pathlib import Path, PurePosixPath

from wingtrace.analysis.contract import Kind
from wingtrace.analysis.inputs import import_dataset
from wingtrace.analysis.sorting import sort_sources
from wingtrace.environment.grid import GridInfo
from wingtrace.errors import InputError, Question
from wingtrace.store.archive import is_archive
from wingtrace.store.models import Dataset, File, Job
from wingtrace.store.outputs import ImportRequest, JobOutput, Outcome, Problem
from wingtrace.store.products import Products, product_id
from wingtrace.store.store import Store
from wingtrace.store.studies import check_upload, whole_uploads
from wingtrace.tables.sources import Source, unpack


def run_import(store: Store, job: Job, scratch: Path, report: Callable[[float, str], None]) -> Products:
    request = ImportRequest.model_validate(job.parameters)
    with store.read() as session:
        uploads = whole_uploads(session, job.study_id, request.files)
    products = Products(JobOutput())
    outcomes = products.output.outcomes
    origins: dict[Source, File] = {}
    for file in uploads:
        try:
            path = store.file_path(job.study_id, file.id)
            check_upload(store, file)
            if is_archive(path):
                raise InputError(f"{file.name}: it is the archive of a whole study. Use 'Import a study' for it.")
            members = unpack([Source(file.name, path, file.id in request.bundled)], scratch)
        except InputError as error:
            alone = request.model_copy(update={"files": [file.id]})
            outcomes.append(Outcome(name=file.name, reading=alone, problem=_problem(error)))
            continue
        origins |= {source: file for source in members if request.members is None or source.name in request.members}

    if request.kind:  # one dataset, whole or not at all
        groups = [] if outcomes or not origins else [(request.kind, list(origins))]
    else:
        groups = sort_sources(list(origins))
    for index, (kind, sources) in enumerate(groups):
        progress = partial(_report_group, report, index, len(groups), _name(sources))
        files = list(dict.fromkeys(origins[source] for source in sources))
        names = [source.name for source in sources] if len(groups) > 1 else request.members
        reading = request.model_copy(update={"kind": kind, "files": [file.id for file in files], "members": names})
        outcome = Outcome(name=request.name or _name(sources), reading=reading)
        try:
            outcome.dataset = _read_group(job, kind, sources, files, outcome, scratch, progress, products)
        except InputError as error:
            outcome.problem = _problem(error)
        outcomes.append(outcome)
    if not request.draft:  # a preview keeps its files, to read them another way
        kept = {id for one in outcomes if not one.problem or one.problem.option for id in one.reading.files}
        products.spent = [id for id in request.files if id not in kept]
    return products


def _read_group(
    job: Job,
    kind: Kind,
    sources: list[Source],
    files: list[File],
    outcome: Outcome,
    scratch: Path,
    progress: Callable[[float], None],
    products: Products,
) -> str:
    id = product_id(job, len(products.output.outcomes))
    progress(0)
    info, fingerprint = import_dataset(kind, sources, outcome.reading.options, scratch / id, progress)
    if isinstance(info, GridInfo) and len(sources) > 1 and not outcome.reading.name:
        outcome.name = f"{', '.join(dict.fromkeys(field.variable.name for field in info.fields[:4]))}: {outcome.name}"
    dataset = Dataset(
        id=id,
        study_id=job.study_id,
        kind=kind,
        name=outcome.name,
        draft=outcome.reading.draft,
        fingerprint=fingerprint,
        reading=outcome.reading.model_dump(),
        info=info.model_dump(mode="json"),
    )
    products.datasets.append((dataset, [file.id for file in files]))
    return id


def _report_group(report: Callable[[float, str], None], index: int, groups: int, name: str, done: float) -> None:
    report((index + done) / groups, f"Reading {name}")


def _name(sources: list[Source]) -> str:
    if len(sources) == 1:
        return sources[0].stem
    names = [PurePosixPath(source.name).name for source in sources]
    alike = takewhile(lambda letters: len(set(letters)) == 1, zip(*names, strict=False))
    shared = re.sub(r"[\W\d_]+$", "", "".join(letters[0] for letters in alike))
    if len(shared) > 2:
        return f"{shared} ({len(names)} files)"
    first, second, *_ = sorted(source.stem[:60] for source in sources)
    return f"{first} and {second if len(names) == 2 else f'{len(names) - 1} more'}"


def _problem(error: InputError) -> Problem:
    if isinstance(error, Question):
        return Problem(message=str(error), option=error.option, choices=error.choices, example=error.example)
    return Problem(message=str(error))
