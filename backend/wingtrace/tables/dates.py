"""Calendar dates. The order of day and month is settled once for a whole column, never row by row."""

import re
from dataclasses import dataclass
from datetime import date, timedelta
from typing import Literal

import polars as pl

from wingtrace.errors import Question
from wingtrace.tables.names import squash

DateOrder = Literal["dmy", "mdy", "ymd"]
ORDER_WORDS: dict[DateOrder, str] = {"dmy": "day first", "mdy": "month first", "ymd": "year first"}
FIRST_YEAR, LAST_YEAR = 1800, 2300

_MONTHS = (
    "jan|ene|gen", "feb|fev", "mar|mrz|mrt|maa|maer", "apr|avr|abr", "may|mai|mei|mag", "jun|juin|giu",
    "jul|juil|lug", "aug|aou|ago", "sep|set", "oct|okt|ott|out", "nov", "dec|dez|dic|des",
)  # fmt: skip
_WEEKDAY = re.compile(r"(?i)^(mon|tue|wed|thu|fri|sat|sun)[a-z]*\W+")
_EPOCH = date(1970, 1, 1)


@dataclass(frozen=True)
class Dates:
    days: pl.Series
    """Days since 1970, null where unreadable."""
    order: DateOrder | None
    """The order in use; None where every date spells itself out."""
    in_doubt: bool = False
    """Whether another order fits too, and would keep the dates far closer together."""


def read_dates(text: pl.Series, lines: pl.Series, order: DateOrder | None) -> Dates:
    """Read a column of dates. `order` settles what the dates leave open; it gives way to dates that prove another."""
    distinct = text.drop_nulls().unique(maintain_order=True)
    readings = {value: _readings(value) for value in distinct}
    open_dates = {value: found for value, found in readings.items() if found and None not in found}
    chosen = _settle(open_dates, order, text, lines) if open_dates else None
    spans = _spans(open_dates)
    in_doubt = chosen in spans and spans[chosen or "dmy"] > 10 * min(spans.values()) + 20
    dates = [found.get(None) or found.get(chosen) for found in readings.values()]
    days = pl.Series([None if day is None else (day - _EPOCH).days for day in dates], dtype=pl.Int64)
    return Dates(text.replace_strict(distinct, days, default=None, return_dtype=pl.Int64), chosen, in_doubt)


def is_date(text: str) -> bool:
    return bool(_readings(text))


def _settle(
    dates: dict[str, dict[DateOrder | None, date]], stated: DateOrder | None, text: pl.Series, lines: pl.Series
) -> DateOrder:
    def example(value: str) -> str:
        return f"'{value.strip(' T,')}' on line {lines[text.index_of(value) or 0]}"

    spans = _spans(dates)
    fitting = list(spans)
    if stated and (stated in fitting or not fitting):
        return stated
    # 25/06/21, 26/06/21 could be one day in 2025 and one in 2026, but nobody's track looks like that.
    if "ymd" in fitting and len(fitting) > 1 and spans["ymd"] > min(spans.values()):
        fitting.remove("ymd")
    if not fitting:
        day_first = next((value for value, found in dates.items() if "mdy" not in found), "")
        month_first = next((value for value, found in dates.items() if "dmy" not in found), "")
        raise Question(
            f"the dates mix two orders: {example(day_first)} cannot be month first, and {example(month_first)} "
            "cannot be day first. A spreadsheet may have rewritten some; the logger's own export is safer. "
            "Dates that do not fit the order you choose are rejected.",
            "date_order",
            {order: ORDER_WORDS[order] for order in ORDER_WORDS if order != "ymd"},
        )
    for value, found in dates.items():
        if len({found[order] for order in fitting}) > 1:
            choices = {str(o): f"{found[o].day} {found[o]:%B %Y} ({ORDER_WORDS[o]})" for o in fitting}
            raise Question(
                f"the order of day and month cannot be told. Is {example(value)} {' or '.join(choices.values())}?",
                "date_order",
                choices,
            )
    return fitting[0]


def _spans(dates: dict[str, dict[DateOrder | None, date]]) -> dict[DateOrder, int]:
    """For each order that fits every date, the days from the first to the last."""
    fitting = (order for order in ORDER_WORDS if dates and all(order in found for found in dates.values()))
    days = {order: [found[order] for found in dates.values()] for order in fitting}
    return {order: (max(read) - min(read)).days for order, read in days.items()}


def _readings(text: str) -> dict[DateOrder | None, date]:
    """Every date that the text could be, under its order, or under None when it can be read one way only."""
    text = text.rstrip(" T_,;@-:")
    if (ordinal := re.fullmatch(r"(\d{4})-(\d{3})", text)) and (first := _date(ordinal[1], "1", "1")):
        counted = first + timedelta(int(ordinal[2]) - 1)
        return {None: counted} if counted.year == first.year else {}
    if compact := re.fullmatch(r"(\d{4}|\d\d)(\d\d)(\d\d)", text):
        parts = list(compact.groups())
    else:
        parts = re.findall(r"\d+|[a-zà-ÿ]+", re.sub(r"(?<=\d)(st|nd|rd|th)\b", "", _WEEKDAY.sub("", text).lower()))
    if len(parts) != 3:
        return {}
    a, b, c = parts
    candidates: dict[DateOrder | None, tuple[str, str, str]]
    if len(a) == 4 and a.isdigit():
        candidates = {None: (a, b, c)}
    elif not b.isdigit():
        candidates = {None: (c, b, a)}
    elif not a.isdigit():
        candidates = {None: (c, a, b)}
    else:
        candidates = {"dmy": (c, b, a), "mdy": (c, a, b)}
        if len(a) == 2 and len(c) == 2 and "." not in text:
            candidates["ymd"] = (a, b, c)
    return {order: day for order, fields in candidates.items() if (day := _date(*fields))}


def _date(year: str, month: str, day: str) -> date | None:
    named = (str(number) for number, names in enumerate(_MONTHS, 1) if re.match(names, squash(month)))
    try:
        full_year = int(year) if len(year) > 2 else int(year) + (2000 if int(year) < 69 else 1900)
        found = date(full_year, int(next(named, month)), int(day))
    except ValueError, OverflowError:
        return None
    return found if FIRST_YEAR <= found.year <= LAST_YEAR else None
