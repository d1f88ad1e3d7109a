"""Dates, with the order of day and month settled for a whole column."""

import re
from collections.abc import Iterable
from datetime import date, timedelta

from cogspeech.corpus.values import clean

_MONTH_NAMES = "january february march april may june july august september october november december"
_MONTHS = {name[:size]: month for month, name in enumerate(_MONTH_NAMES.split(), 1) for size in (3, 4, 9)}
_TIME = re.compile(r"(?:T|,?\s+)\d{1,2}:\d\d.*$")
_PARTS = re.compile(r"(\d{1,4}|[a-z]{3,9})[-/._, 年]*(\d{1,2}|[a-z]{3,9})[-/._, 月]*(\d{1,4})[.日]?")
_SPREADSHEET_EPOCH = date(1899, 12, 30)
_ORDERS = ("dmy", "mdy", "ymd")
_SETTING = 'write `date_order = "dmy"` (day first) or "mdy" (month first) under [tables] in cogspeech.toml'


class AmbiguousDates(ValueError):
    """No cell of the column shows which number is the day."""

    def __init__(self, cell: str, readings: Iterable[date]) -> None:
        options = " or ".join(f"{day.day} {day:%B %Y}" for day in sorted(set(readings)))
        super().__init__(f"The date {cell} may be {options}. Write dates as YYYY-MM-DD, or {_SETTING}.")
        self.cell = cell


def order_in_name(name: str) -> str | None:
    """The order that a header such as `Date (dd/mm/yyyy)` states."""
    match = re.search(r"\b(d|m|y)\1*[-/. ](d|m|y)\2*[-/. ](d|m|y)\3*\b", name.lower())
    return order if match and (order := "".join(match.groups())) in _ORDERS else None


def parse_dates(cells: Iterable[str], order: str | None, *, births: bool = False) -> dict[str, date | ValueError]:
    """The date of each distinct cell, or what is wrong with it.

    Raises
    ------
    AmbiguousDates
        If no order is given and more than one fits every cell, with different results.
    """
    readings = {cell: _readings(cell, births, order) for cell in cells}
    possible = [order] if order else [o for o in _ORDERS if all(o in found for found in readings.values() if found)]
    dates: dict[str, date | ValueError] = {}
    for cell, found in readings.items():
        days = {found[name] for name in possible or found if name in found}
        if len(days) == 1:
            dates[cell] = days.pop()
        elif days and possible:
            raise AmbiguousDates(cell, days)
        elif days:
            dates[cell] = ValueError(f"This column mixes orders of day and month. {AmbiguousDates(cell, days)}")
        else:
            cause = f"is not a date in the order {order}" if found else "is not a date"
            dates[cell] = ValueError(f"{cell!r} {cause}. Write it as YYYY-MM-DD.")
    return dates


def swapped_by_spreadsheet(cells: Iterable[str]) -> list[str]:
    """Date cells that a spreadsheet probably made from text in the other order.

    It converts 04/03/2024 and leaves 25/03/2024 as text, so no date cell has a day past 12 and every text has one.
    """
    cells = list(cells)
    converted = [cell for cell in cells if re.fullmatch(r"\d{4}-\d\d-\d\d", cell)]
    texts = [match for cell in cells if (match := re.fullmatch(r"(\d\d?)/(\d\d?)/\d{2,4}", cell))]
    if len(converted) < 3 or not texts or any(int(cell[8:]) > 12 for cell in converted):
        return []
    if any(max(map(int, match.groups())) <= 12 for match in texts):
        return []
    return [cell for cell in converted if cell[5:7] != cell[8:]]


def _readings(cell: str, births: bool, declared: str | None) -> dict[str, date]:
    """The date that the cell is under each order that it fits."""
    text = re.sub(
        r"(?<=\d)(?:st|nd|rd|th)\b|^(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? ", "", _TIME.sub("", clean(cell)).lower()
    )
    if serial := re.fullmatch(r"([1-6][0-9]{4})(?:[.,][0-9]+)?", text):
        return dict.fromkeys(_ORDERS, _SPREADSHEET_EPOCH + timedelta(int(serial[1])))
    if compact := re.fullmatch(r"((?:19|20)\d\d)(\d\d)(\d\d)(?:\.0)?", text):
        text = "-".join(compact.groups())
    match = _PARTS.fullmatch(text)
    if not match or len(re.findall(r"\d+|[a-z]+", text)) != 3:
        return {}
    first, second, third = parts = match.groups()
    if fixed := "mdy" if first.isalpha() else "ymd" if len(first) == 4 else "dmy" if second.isalpha() else None:
        day = _date(dict(zip(fixed, parts, strict=True)), births)
        return dict.fromkeys(_ORDERS, day) if day else {}
    year_may_lead = len(first) == len(second) == len(third) == 2 and ("-" in text or declared == "ymd")
    orders = _ORDERS if year_may_lead else _ORDERS[:2]
    return {order: day for order in orders if (day := _date(dict(zip(order, parts, strict=True)), births))}


def _date(parts: dict[str, str], births: bool) -> date | None:
    try:
        year = int(parts["y"])
        if len(parts["y"]) == 2:
            year += 1900 if births or year >= 69 else 2000
        day = date(year, _MONTHS.get(parts["m"]) or int(parts["m"]), int(parts["d"]))
    except ValueError:
        return None
    return day if date(1880 if births else 1901, 1, 1) <= day < date(2100, 1, 1) else None
