"""The analysis job, and the steps that it fans out."""

import itertools
import os
import pkgutil
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from sqlalchemy import select
from sqlalchemy.orm import Session

from wingtrace.analysis.catalogue import find_analysis
from wingtrace.analysis.context import Context, Input, Step, fingerprint, step_name
from wingtrace.analysis.contract import Figure, Parameters, validated
from wingtrace.errors import InputError
from wingtrace.store.edits import read_snapshot
from wingtrace.store.jobs import Claim, Superseded, claimed
from wingtrace.store.models import Dataset, Job
from wingtrace.store.outputs import JobOutput, TableShape
from wingtrace.store.products import TABLES, Products, product_id
from wingtrace.store.store import Store
from wingtrace.trajectory.animal_table import AnimalsInfo
from wingtrace.trajectory.edits import LABEL
from wingtrace.trajectory.tracks import Tracks


def find_inputs(store: Store, session: Session, study_id: str, parameters: Parameters) -> dict[str, Input]:
    inputs = {}
    for id, kind in parameters.input_ids():
        dataset = session.get(Dataset, id)
        if dataset is None or dataset.study_id != study_id:
            raise InputError(f"This study has no {kind} dataset '{id}'. Upload it, and give what the upload returns.")
        if dataset.kind != kind:
            raise InputError(
                f"'{dataset.name}' is a dataset of the kind '{dataset.kind}'. Give one of the kind '{kind}'."
            )
        animals = AnimalsInfo.model_validate(dataset.info).deployments if kind == "animals" else []
        inputs[id] = Input(
            dataset.name,
            store.dataset_path(study_id, id),
            dataset.fingerprint,
            originals(store, dataset),
            animals,
            dataset.info.get("up", "z"),
        )
    return inputs


def originals(store: Store, dataset: Dataset) -> dict[str, Path]:
    """A recording is read from its uploads as they are. Call it while the dataset's session is open."""
    files = dataset.files if dataset.kind == "recording" else []
    return {file.sha256: store.file_path(file.study_id, file.id) for file in files if file.sha256}


class JobContext(Context):
    def __init__(self, store: Store, claim: Claim, job: Job, report: Callable[[float, str], None]) -> None:
        self.store, self.claim = store, claim
        with store.read() as session:
            self.job = session.get_one(Job, job.parent_id) if job.parent_id else job
            self.analysis = find_analysis(self.job.name)
            parameters = validated(self.analysis.parameters, self.job.parameters)
            inputs = find_inputs(store, session, job.study_id, parameters)
        super().__init__(
            parameters,
            inputs,
            store.study_path(job.study_id) / "kept",
            read_snapshot(store, job.study_id, self.job.edits),
            report,
        )

    def emit(self, name: str, figure: Figure) -> None:
        super().emit(name, figure)
        with claimed(self.store, self.claim) as (_, job):
            job.output = {"figures": list(self.emitted.values())}

    def run_steps(self, step: Step, items: Sequence[Any]) -> None:
        """Hand the items to the workers and give this one up. The job runs again when they are done."""
        with claimed(self.store, self.claim) as (session, job):
            shared = {"study_id": job.study_id, "user_id": job.user_id, "parent_id": job.id, "lane": job.lane}
            session.add_all(Job(kind="step", name=step_name(step), parameters={"item": i}, **shared) for i in items)
            job.state = "waiting"
        raise Superseded


def run_step(context: JobContext, job: Job) -> Products:
    context.run_step(pkgutil.resolve_name(job.name), job.parameters["item"])
    return Products(JobOutput())


def run_analysis(context: JobContext, scratch: Path) -> Products:
    job = context.job
    result = context.run(context.analysis)
    context.progress(1, "Saving")
    (scratch / TABLES).mkdir()
    for name, content in result.files.items():
        (scratch / TABLES / name).write_bytes(content)
    products = Products(
        JobOutput(
            headline=result.headline,
            summary=result.summary,
            tables={name: TableShape(rows=len(table), columns=table.columns) for name, table in result.tables.items()},
            figures=result.figures,
            files=list(result.files),
            plots=result.plots,
            provenance=context.provenance(),
        )
    )
    source_id, source = next(iter(context.inputs.items()))
    with context.store.read(binned=True) as session:
        about = session.get_one(Dataset, source_id).info
        taken = set(session.scalars(select(Dataset.name).where(Dataset.study_id == job.study_id)))
    for name, product in result.datasets.items():
        by_animal = isinstance(product, Tracks) and "fixes" in about and job.parameters.get("unit") != "trip"
        if isinstance(product, Tracks) and by_animal and context.edits.labels and LABEL not in about["text_columns"]:
            product = replace(product, fixes=product.fixes.drop(LABEL, strict=False))  # so that undoing one still works
        info = product.save(scratch / (id := product_id(job, name))).model_dump(mode="json")
        products.output.datasets[name] = id
        if isinstance(product, Tracks):
            for same in (key for key, one in result.tables.items() if one is product.fixes):
                with suppress(OSError):  # not every disk has hard links
                    os.link(scratch / id / "fixes.parquet", scratch / TABLES / f"{same}.parquet")
        origin = source.name.rpartition(" · ")[2]
        names = (f"{name}{f' {n}' * (n > 1)} · {origin}" for n in itertools.count(1))
        dataset = Dataset(
            id=id,
            study_id=job.study_id,
            kind=product.kind,
            name=next(one for one in names if one not in taken),
            draft=False,
            fingerprint=fingerprint(job.name, name, context.provenance()),
            reading={},
            info=info,
            job_id=job.id,
            replaces=source_id
            if by_animal and all(info[key] == about[key] for key in ("fixes", "rows", "readings"))
            else None,
        )
        products.datasets.append((dataset, []))
    for name, table in result.tables.items():
        if not (path := scratch / TABLES / f"{name}.parquet").exists():
            table.write_parquet(path, compression="lz4")
    return products
