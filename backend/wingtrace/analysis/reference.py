"""The catalogue's reference text, for `wingtrace run NAME --help` and for docs/analyses.md."""

import sys
from pathlib import Path
from typing import Any

from pydantic import BaseModel

from wingtrace.analysis.catalogue import catalogue
from wingtrace.analysis.contract import Analysis, TrackParameters
from wingtrace.analysis.reading_options import EDIT_FILES, OPTIONS


def field_rows(model: type[BaseModel], prefix: str = "") -> list[tuple[str, str]]:
    """Each field's key, and its help with its choices and default."""
    rows = []
    for name, schema in model.model_json_schema()["properties"].items():
        choices = next((option["enum"] for option in schema.get("anyOf", [schema]) if "enum" in option), None)
        text = schema["description"] + (f" One of: {', '.join(choices)}." if choices else "")
        default = schema.get("default")
        rows.append((prefix + name, text + ("" if default in (None, []) else f" Default: {default}.")))
    return rows


def option_rows(analysis: Analysis[Any]) -> list[tuple[str, str]]:
    kinds = analysis.parameters.input_kinds()
    edits = [(f"{key}.{name}", text) for key, kind in kinds.items() for name, text in EDIT_FILES.get(kind, {}).items()]
    return [row for name, kind in kinds.items() for row in field_rows(OPTIONS[kind], f"{name}.")] + edits


def reference_page() -> str:
    def table(heading: str, rows: list[tuple[str, str]]) -> str:
        escaped = r"\|"
        return "\n".join(
            [
                f"| {heading} | Meaning |",
                "| --- | --- |",
                *(f"| `{key}` | {text.replace('|', escaped)} |" for key, text in rows),
            ]
        )

    parts = ["# Analyses", "`make docs` writes this page from the catalogue."]
    common = field_rows(TrackParameters)
    parts += [
        "Every analysis of tracks takes these. [Methods](methods.md) says how each works.",
        table("Parameter", common),
    ]
    for analysis in catalogue().values():
        parts += [f"## {analysis.name}", f"*{analysis.question}* {analysis.description}"]
        own = [row for row in field_rows(analysis.parameters) if row not in common]
        parts += [table("Parameter", own)] if own else []
        parts += [table("Table", list(analysis.tables.items()))]
    for kind, options in OPTIONS.items():
        parts += [f"## Reading options: {kind}", table("Option", field_rows(options))] if options.model_fields else []
    return "\n\n".join(parts) + "\n"


if __name__ == "__main__":
    Path(sys.argv[1]).write_text(reference_page(), encoding="utf-8", newline="\n")
