"""Finding the table in a sheet: its header among titles, and its rows among notes and totals."""

import re
from itertools import zip_longest

from cogspeech.core.settings import Settings
from cogspeech.corpus.grid import Sheet
from cogspeech.corpus.tables.cells import parse_visit_number, succeeds
from cogspeech.corpus.tables.names import FILE_FIELDS, meaning
from cogspeech.corpus.tables.table import Column, Table
from cogspeech.corpus.values import clean, fold

HEADER_WITHIN = 50  # rows that hold anything
_SUMMARIES = {"total", "totals", "grandtotal", "sum", "mean", "average", "median", "sd", "count", "min", "max"}
_REDCAP_MARKS = {"redcapeventname", "eventname", "redcaprepeatinstance", "repeatinstance"}


def find_table(path: str, sheet: Sheet, settings: Settings) -> Table | None:
    """The table under the row that has the most known column names, or None if no row has one."""
    scores = [_score(_names(sheet.rows, at, settings), settings) for at in range(min(HEADER_WITHIN, len(sheet.rows)))]
    if not max(scores):
        return None
    at = scores.index(max(scores))
    header = sheet.rows[at]
    names = _names(sheet.rows, at, settings)
    rows, lines = sheet.rows[at + 1 :], sheet.lines[at + 1 :]
    table = Table(path, [], [], separator=sheet.separator)

    skipped = {n for n, row in enumerate(rows) if row[0].startswith("# ") or row == header}
    last = len(rows)
    while last and (last - 1 in skipped or _is_footer(rows[last - 1], len(names))):
        last -= 1
    skipped.update(range(last, len(rows)))
    if last and _is_units(rows[0], names, settings):
        skipped.add(0)
    if skipped:
        shown = ", ".join(str(lines[n]) for n in sorted(skipped)[:10])
        table.notes.append(f"Skipped as notes, units or totals: line {shown}{', ...' * (len(skipped) > 10)}.")
        rows = [row for n, row in enumerate(rows) if n not in skipped]
        lines = [line for n, line in enumerate(lines) if n not in skipped]

    width = len(names)
    if set(map(len, rows)) - {width}:
        _note_ragged(table, rows, lines, width, sheet)
        rows = [row if len(row) == width else (row + [""] * width)[:width] for row in rows]
    table.lines = lines
    columns = zip(*rows, strict=True) if rows else [()] * width
    for place, (name, cells) in enumerate(zip(names, columns, strict=True), 1):
        is_row_counter = place == 1 and fold(name) in ("", "unnamed0")
        if not is_row_counter and (name or any(cells)):
            table.columns.append(Column(name or f"column_{place}", cells))
    return table


def _note_ragged(table: Table, rows: list[list[str]], lines: list[int], width: int, sheet: Sheet) -> None:
    for row, line in zip(rows, lines, strict=True):
        if any(row[width:]):
            table.faults[line] = (
                "bad_row",
                f"The row has {len(row)} cells but the header has {width}, so its values may be in the wrong columns. "
                f"Put quotation marks around any cell that holds {sheet.separator!r}.",
            )
    if sheet.ends_mid_line and lines[-1] == sheet.lines[-1] and len(rows[-1]) < min(map(len, rows[:-1]), default=0):
        message = "The file ends in the middle of this row. Copy the file again, or complete the row."
        table.faults[lines[-1]] = ("cut_off", message)


def _score(names: list[str], settings: Settings) -> int:
    if len(filled := [name for name in names if name]) > 1 and filled[0].startswith("# ") and ":" in filled[0]:
        return 0
    fields = {meaning(name, settings) for name in filled} - {None}
    is_redcap = any(fold(name) in _REDCAP_MARKS for name in filled[1:4])
    has_key = is_redcap or bool(fields & {"participant_id", *FILE_FIELDS})
    return (len(fields) + has_key) * 2 + (len(filled) > 1) if fields or is_redcap else 0


def _names(rows: list[list[str]], at: int, settings: Settings) -> list[str]:
    """A row as column names. A row of visits above it, such as `Visit 1` over `Date` and `MMSE`, joins them."""
    names = [" ".join(clean(name).split()) for name in rows[at]]
    if at == 0:
        return names
    above = [cell for cell, _ in zip_longest(rows[at - 1], names, fillvalue="")][: len(names)]
    is_visit = [not cell.isdigit() and succeeds(parse_visit_number, cell) for cell in above]
    visit = ""
    for place, cell in enumerate(above):
        if cell:
            visit = cell if is_visit[place] and sum(is_visit) > 1 else ""
        if not names[place] and meaning(cell, settings) and any(meaning(name, settings) for name in names):
            names[place] = cell
        elif visit and names[place]:
            names[place] += f" {visit}"
    return names


def _is_footer(row: list[str], width: int) -> bool:
    filled = [cell for cell in row if cell]
    if fold(filled[0]) in _SUMMARIES and (len(filled[0]) > 3 or filled[0].lower() == "sum" or len(filled) < width):
        return not any(re.search(r"\d[-/.]\d+[-/.]\d|\.[a-z]", cell) for cell in filled)
    is_remark = len(filled[0].split()) > 2 or bool(re.match(r"[*†`]|\w+:|notes?$|key$", filled[0], re.IGNORECASE))
    has_data = any(re.fullmatch(r"[\d/.-]+|.*\.\w{3,4}", cell) for cell in filled[1:])
    return is_remark and not has_data


def _is_units(row: list[str], names: list[str], settings: Settings) -> bool:
    ids = [cell for cell, name in zip(row, names, strict=False) if meaning(name, settings) == "participant_id"]
    has_data = any(re.fullmatch(r"(?!0-30)\d[\d/.,-]*|.*\.\w{3,4}", cell) for cell in row)
    return bool(ids) and not fold(ids[0]) and not has_data
