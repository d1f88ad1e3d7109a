"""The study's own table from MoCA to MMSE scores."""

from itertools import pairwise

from cogspeech.core.errors import InputError
from cogspeech.core.settings import Settings
from cogspeech.corpus.grid import read_sheets
from cogspeech.corpus.tables.cells import parse_quantity
from cogspeech.corpus.values import fold, is_missing


def read_crosswalk(settings: Settings) -> dict[float, float]:
    """The MMSE score for each MoCA score that the table lists."""
    path = str(settings.tables.moca_crosswalk)
    sheet = read_sheets(path)[0]
    scores: dict[float, float] = {}
    places: tuple[int, int] | None = None
    for row, line in zip(sheet.rows, sheet.lines, strict=True):
        if places is None:
            moca, mmse = ([n for n, name in enumerate(row) if test in fold(name)] for test in ("moca", "mmse"))
            places = (moca[0], mmse[0]) if moca and mmse and moca[0] != mmse[0] else None
        elif len(row) > max(places) and not any(is_missing(row[place]) for place in places):
            try:
                key, value = parse_quantity(row[places[0]], "moca"), parse_quantity(row[places[1]], "mmse")
            except ValueError:
                message = "A crosswalk holds one score from 0 to 30 in each cell. Correct this row."
                raise InputError(path, "bad_value", message, line) from None
            if scores.setdefault(key, value) != value:
                raise InputError(path, "conflict", f"The MoCA score {key:g} has two rows. Keep one.", line)
    if not scores:
        raise InputError(path, "no_header", "A crosswalk needs the columns moca and mmse, with a row for each score.")
    for low, high in pairwise(sorted(scores)):
        if scores[high] < scores[low]:
            message = f"The MMSE falls as the MoCA rises from {low:g} to {high:g}. Check those rows."
            raise InputError(path, "bad_value", message)
    return scores
