"""The columns that have no meaning of their own here, kept under their names."""

import re
import unicodedata
from collections.abc import Iterable

from cogspeech.core.settings import Settings
from cogspeech.corpus.tables.table import Column, Table
from cogspeech.corpus.values import as_number, clean, code_of, fold, is_missing

FIELD_MEASURES = ("moca", "site", "split")  # fields that are stored among the measures
_MAX_NAME = 100
_PLAIN = re.compile(r"-?[0-9]+(?:\.[0-9]+)?")
_ERROR = re.compile(r"#[A-Z/0]+[!?]")
_DIGITS = r"\d+(?:[., ]\d+)*"
_DRESSED = re.compile(
    rf"\((?P<bracketed>{_DIGITS})\)|(?P<trailed>{_DIGITS})-"
    rf"|(?P<number>[+-]?{_DIGITS})(?P<unit> ?%| [^\W\d][\w/]{{0,6}})?"
)
_COMMA_DECIMAL = re.compile(r"[+-]?(?:\d+|\d{1,3}(?:[. ]\d{3})+)(?:,\d+)?(?:[eE][+-]?\d+)?")
_COMMA_THOUSANDS = re.compile(r"[+-]?[1-9]\d{0,2}(?:,\d{3})+(?:\.\d+)?")


def declared_missing(column: Column, field: str | None, settings: Settings) -> frozenset[str]:
    """The codes that the format or the settings call missing in this column."""
    names = {fold(column.name), fold(field or column.name)}
    lists = [codes for name, codes in settings.tables.missing.items() if name == "*" or fold(name) in names]
    return column.missing.union(code_of(code) for codes in lists for code in codes)


def safe_names(names: Iterable[str]) -> list[str]:
    """Identifiers that keep their letter case and differ from each other even without it."""
    taken, safe = set(FIELD_MEASURES), []
    for name in names:
        plain = "".join(sign for sign in unicodedata.normalize("NFKD", name) if not unicodedata.combining(sign))
        stem = (
            re.sub(r"[\W_]+", "_", unicodedata.normalize("NFC", plain)).strip("_")[:_MAX_NAME].rstrip("_") or "column"
        )
        stem = stem if stem[0].isalpha() else f"x_{stem}"
        unique, count = stem, 1
        while unique.lower() in taken:
            count += 1
            unique = f"{stem}_{count}"
        taken.add(unique.lower())
        safe.append(unique)
    return safe


def read_measure(table: Table, column: Column, settings: Settings) -> list[str | None]:
    """The column's values: None where missing, and numbers with a decimal point."""
    codes = declared_missing(column, None, settings)
    values = {cell: clean(cell) for cell in set(column.cells)}
    signs = ("-",) if "+" in values else ()  # the results of a test
    values = {
        cell: text
        for cell, text in values.items()
        if (_PLAIN.fullmatch(text) or text in signs or not is_missing(text)) and not (codes and code_of(text) in codes)
    }
    if errors := sorted(cell for cell, text in values.items() if text[0] == "#" and _ERROR.fullmatch(text)):
        table.notes.append(f"In {column.name}, the spreadsheet's error {errors[0]} was read as missing.")
        values = {cell: text for cell, text in values.items() if cell not in errors}
    if not all(map(_PLAIN.fullmatch, values.values())):
        values = _with_decimal_point(table, column, _bare_numbers(values))
        words = [text for text in values.values() if as_number(text) is None]
        if 0 < 4 * len(words) <= len(values):
            table.notes.append(f"{column.name} holds numbers but also text, such as {min(words)[:40]!r}.")
    if placeholders := _placeholders(values):
        table.notes.append(f"In {column.name}, {' and '.join(sorted(placeholders))} was read as missing.")
        values = {cell: text for cell, text in values.items() if cell not in placeholders}
    return list(map(values.get, column.cells))


def _bare_numbers(values: dict[str, str]) -> dict[str, str]:
    """In a column of numbers, drop the one unit that they share, and read (5) and 5- as negative."""
    numbers, units = {}, set()
    for cell, text in values.items():
        if not (match := _DRESSED.fullmatch(text)):
            return values
        numbers[cell] = f"-{digits}" if (digits := match["bracketed"] or match["trailed"]) else match["number"]
        units.add(match["unit"])
    return numbers if len(units - {None}) < 2 else values


def _with_decimal_point(table: Table, column: Column, values: dict[str, str]) -> dict[str, str]:
    decimal = {cell for cell, text in values.items() if _COMMA_DECIMAL.fullmatch(text)}
    grouped = {cell for cell, text in values.items() if _COMMA_THOUSANDS.fullmatch(text)}
    commas = {cell for cell in decimal if "," in values[cell]}
    if commas - grouped or (table.separator == ";" and grouped <= decimal):
        keeps_point = {cell for cell in decimal - commas if table.separator != ";" or not commas}
        return values | {
            cell: re.sub(" " if cell in keeps_point else "[. ]", "", values[cell]).replace(",", ".") for cell in decimal
        }
    if table.separator == "," or grouped - decimal or any("." in text for text in values.values()):
        return values | {cell: values[cell].replace(",", "") for cell in grouped}
    if grouped:
        table.notes.append(
            f"In {column.name}, the comma of {min(grouped)} may mark decimals or thousands, so it was kept as text. "
            "Write the column with a decimal point and no thousands marks."
        )
    return values


def _placeholders(values: dict[str, str]) -> set[str]:
    """Codes such as -999 and 999, where the rest of the column shows that they are not measurements."""
    suspects = {cell: float(text) for cell, text in values.items() if re.fullmatch(r"(-9+|999+)(\.0+)?", text)}
    if not suspects:
        return set()
    rest = [number for cell, text in values.items() if cell not in suspects and (number := as_number(text)) is not None]
    low, high = min(rest, default=0), max(rest, default=0)
    negative = {cell for cell, code in suspects.items() if code < 0 and (low >= 0 or (code < 9 * low and code < -9))}
    return negative | {cell for cell, code in suspects.items() if code > max(5 * high, 0)}
