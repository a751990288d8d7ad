"""`wingtrace run`: reads its arguments and explains the catalogue."""

import argparse
import textwrap
from collections import defaultdict
from pathlib import Path
from typing import Any

from wingtrace.analysis.catalogue import catalogue, find_analysis
from wingtrace.analysis.contract import Analysis, validated
from wingtrace.analysis.reading_options import OPTIONS, without_edit_files
from wingtrace.analysis.reference import field_rows, option_rows
from wingtrace.errors import InputError
lazy from wingtrace.cli.inline import run_inline

_USAGE = "wingtrace run NAME key=value ... --out DIR"


def run(argv: list[str]) -> None:
    parser = argparse.ArgumentParser("wingtrace run", _USAGE, add_help=False)
    parser.add_argument("name", nargs="?")
    parser.add_argument("pairs", nargs="*")
    parser.add_argument("--out", type=Path)
    parser.add_argument("-h", "--help", action="store_true")
    arguments = parser.parse_intermixed_args(argv)
    if arguments.name is None:
        print(f"usage: {_USAGE}\n")
        print(_section("Analyses", [(one.name, f"{one.question} {one.description}") for one in catalogue().values()]))
        print("`wingtrace run NAME --help` explains one.")
        return
    analysis = find_analysis(arguments.name)
    if arguments.help:
        print(_help(analysis))
        return
    values, paths, options = _sort_pairs(analysis, arguments.pairs)
    parameters = validated(analysis.parameters, values)
    if arguments.out is None:
        raise InputError("There is nowhere to write the result. Add --out DIR.")

    run_inline(analysis, parameters, paths, options, arguments.out)


def _sort_pairs(
    analysis: Analysis[Any], pairs: list[str]
) -> tuple[dict[str, Any], dict[str, list[str]], dict[str, dict[str, str]]]:
    """The parameters' values, and each input's paths and reading options. An input's key stands as its id."""
    model, kinds = analysis.parameters, analysis.parameters.input_kinds()
    given: dict[str, list[str]] = defaultdict(list)
    for pair in pairs:
        key, equals, value = pair.partition("=")
        if not equals and given and (last := next(reversed(given))) in kinds and Path(pair).exists():
            key, value = last, pair  # the rest of a wildcard that the shell has expanded
        elif not value:
            raise InputError(f"'{pair}' is not of the form key=value. See `wingtrace run {analysis.name} --help`.")
        given[key].append(value)
    values: dict[str, Any] = {}
    options: dict[str, dict[str, str]] = defaultdict(dict)
    for key, items in given.items():
        name, dot, option = key.partition(".")
        if key in kinds:
            values[key] = [key] if model.takes_list(key) else key
        elif model.takes_list(key):
            values[key] = items
        elif len(items) > 1:
            raise InputError(f"'{key}' is given {len(items)} times, but takes one value.")
        elif dot and name in kinds:
            options[name][option] = items[0]
        else:
            values[key] = items[0]
    for name, settings in options.items():
        validated(OPTIONS[kinds[name]], without_edit_files(kinds[name], settings), f"{name}.")
        if name not in given and "corrections" in settings:
            raise InputError(f"'{name}.corrections' is given without '{name}'. Put it after the key of the input.")
    return values, {key: items for key, items in given.items() if key in kinds}, options


def _help(analysis: Analysis[Any]) -> str:
    return "\n".join(
        [
            f"usage: {_USAGE.replace('NAME', analysis.name)}\n",
            textwrap.fill(f"{analysis.question} {analysis.description}", 100),
            "An input is a file, a folder, a zip or a pattern such as 'gps/*.csv'. Repeat its key to give several.\n",
            _section("Parameters", field_rows(analysis.parameters)),
            _section("Reading options", option_rows(analysis)),
            _section("Tables", list(analysis.tables.items())),
        ]
    )


def _section(title: str, rows: list[tuple[str, str]]) -> str:
    width = max((len(key) for key, _ in rows), default=0) + 4
    lines = (
        textwrap.fill(text, 100, initial_indent=f"  {key}".ljust(width), subsequent_indent=" " * width)
        for key, text in rows
    )
    return "\n".join([f"{title}:", *lines, ""])
