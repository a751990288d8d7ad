"""Reads a study's edits back from the tables that a result keeps of them."""

from collections.abc import Sequence

from pydantic import BaseModel, ValidationError

from wingtrace.errors import InputError, reading
from wingtrace.tables.sources import Source
from wingtrace.tables.table import Wanted
from wingtrace.tables.workbook import read_tables


def read_edits[Edit: BaseModel](sources: Sequence[Source], model: type[Edit]) -> list[Edit]:
    edits = []
    for source in sources:
        with reading(source.name):
            (table, *_) = read_tables(
                source, Wanted(lambda names: bool(set(names) & set(model.model_fields)), measured=False)
            )
            optional = {name for name, field in model.model_fields.items() if not field.is_required()}
            for line, cells in zip(table.lines, table.cells.fill_null("").iter_rows(named=True), strict=True):
                row = {name: cell for name, cell in cells.items() if cell or name not in optional}
                try:
                    edits.append(model.model_validate(row))
                except ValidationError as error:
                    problem = error.errors()[0]
                    columns = ", ".join(model.model_fields)
                    place = ", ".join([f"line {line}", *map(str, problem["loc"][:1])])
                    cause = problem["msg"].removeprefix("Value error, ")
                    raise InputError(f"{place}: {cause}. The columns are {columns}.") from error
    return edits
