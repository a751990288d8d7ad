"""Keeps text from running as a formula in a spreadsheet, in a way that import can undo exactly."""

import re

import polars as pl

# Apostrophes count too, or the text '=1 would come back as =1.
_RUNS = r"('*[=+\-@\t\r])"


def escape(text: pl.Expr) -> pl.Expr:
    return pl.when(text.str.contains(f"^{_RUNS}")).then(("'" + text).name.keep()).otherwise(text)


def unescape(text: pl.Expr) -> pl.Expr:
    return pl.when(text.str.starts_with("'").any()).then(text.str.replace(f"^'{_RUNS}", "${1}")).otherwise(text)


def escape_name(name: str) -> str:
    return re.sub(f"^{_RUNS}", r"'\1", name)


def unescape_name(name: str) -> str:
    return re.sub(f"^'{_RUNS}", r"\1", name)
