"""What an analysis has learned, as one safetensors file: plain arrays and JSON, and nothing that could run."""

import hashlib
import json
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, ClassVar, Literal

import safetensors
import safetensors.numpy
from numpy.typing import NDArray
from pydantic import BaseModel, ValidationError

from wingtrace.errors import InputError, reading
from wingtrace.tables.sources import Source

FORMAT = 1
FILE = "model.safetensors"
Arrays = dict[str, NDArray[Any]]


class ModelInfo(BaseModel):
    format: int = FORMAT
    made_by: str
    """The name of the analysis."""
    about: str
    """What it is and how well it did, which every result that uses it repeats."""
    settings: dict[str, Any]
    notes: list[str] = []
    sha256: str = ""
    """Of the settings and the arrays, in a file."""


@dataclass(frozen=True)
class Model:
    kind: ClassVar[Literal["model"]] = "model"

    info: ModelInfo
    arrays: Arrays

    def file(self) -> bytes:
        arrays = {name: values.copy() for name, values in self.arrays.items()}  # it takes each as contiguous
        info = self.info.model_copy(update={"sha256": self.checksum()})
        return safetensors.numpy.save(arrays, {"wingtrace": info.model_dump_json()})

    def checksum(self) -> str:
        digest = hashlib.sha256(json.dumps(self.info.model_dump(mode="json")["settings"], sort_keys=True).encode())
        for name in sorted(self.arrays):
            digest.update(name.encode() + self.arrays[name].tobytes())
        return digest.hexdigest()

    def save(self, folder: Path) -> ModelInfo:
        folder.mkdir()
        (folder / FILE).write_bytes(self.file())
        return self.info

    @classmethod
    def load(cls, folder: Path) -> Model:
        return _read(folder / FILE)


def is_model(source: Source) -> bool:
    return source.head(64)[8:].startswith(b'{"__metadata__":{"wingtrace"')


def read_model(sources: Sequence[Source]) -> Model:
    """A result's whole folder will do."""
    found = [source for source in sources if is_model(source)] or sources[:1]
    with reading(found[-1].name):
        if len(found) > 1:
            raise InputError("there are several models here. Give one.")
        return _read(found[0].path)


def _read(path: Path) -> Model:
    try:
        with safetensors.safe_open(path, "numpy") as file:
            info = ModelInfo.model_validate_json((file.metadata() or {})["wingtrace"])
            arrays = {name: file.get_tensor(name) for name in file.keys()}  # noqa: SIM118 (it is no dict)
    except (safetensors.SafetensorError, KeyError, TypeError, ValidationError) as error:
        raise InputError("it is not a whole Wingtrace model. Give the file `model` of a result.") from error
    if info.format > FORMAT:
        raise InputError("a later Wingtrace made this model. Upgrade this one.")
    if (model := Model(info, arrays)).checksum() != info.sha256:
        raise InputError("this model is damaged. Copy or download it again.")
    return model


@contextmanager
def unpacking() -> Iterator[None]:
    """Around code that rebuilds something from a model's arrays and settings."""
    try:
        yield
    except InputError:
        raise
    except (LookupError, ValueError, TypeError, RuntimeError) as error:
        raise InputError("The model's parts do not fit together. Train it again.") from error


def under(prefix: str, arrays: Mapping[str, NDArray[Any]]) -> Arrays:
    return {f"{prefix}.{name}": values for name, values in arrays.items()}


def within(prefix: str, arrays: Arrays) -> Arrays:
    return {name.removeprefix(f"{prefix}."): v for name, v in arrays.items() if name.startswith(f"{prefix}.")}
