"""Tables in the style of the Alzheimer's Disease Neuroimaging Initiative."""

from cogspeech.core.settings import Settings
from cogspeech.corpus.tables.names import assign_own
from cogspeech.corpus.tables.table import Column, Table, TableFormat, first_filled
from cogspeech.corpus.values import as_number, fold

_MISSING = frozenset({"-1", "-4"})
_STATES = {"1": "control", "2": "mci", "3": "dementia"}
# DXCHANGE names the earlier and the present state: three stable codes, three of conversion and three of reversion.
_CHANGES = _STATES | {"4": "mci", "5": "dementia", "6": "dementia", "7": "control", "8": "mci", "9": "control"}
_WORDS = {fold(f"{before} to {now}"): now for before in ("NL", "MCI", "Dementia") for now in ("NL", "MCI", "Dementia")}
_RACES = {
    "1": "American Indian or Alaska Native",
    "2": "Asian",
    "3": "Native Hawaiian or Other Pacific Islander",
    "4": "Black or African American",
    "5": "White",
    "6": "More than one race",
    "7": "",
}


def _recognise(table: Table, settings: Settings) -> bool:
    return bool(table.find("RID", "PTID") and table.find("VISCODE2", "VISCODE"))


def _prepare(table: Table, settings: Settings) -> None:
    assign_own(table, settings)
    for column in (*table.columns, *table.fields.values()):
        column.missing = _MISSING
    ids = [given for name in ("RID", "PTID") if (given := table.take(name))]
    if people := first_filled(ids):
        table.assign("participant_id", Column(people.name, [fold(cell.rpartition("_S_")[2]) for cell in people.cells]))
    table.take("ID")  # the row's number in the database
    codes = table.find("VISCODE2", "VISCODE")
    table.assign("visit_date", first_filled([found for name in ("EXAMDATE", "VISDATE") if (found := table.take(name))]))
    if codes and "visit_date" not in table.fields:
        table.assign("visit_number", codes.recoded({"sc": "0", "bl": "1"}))
    if sex := table.take("PTGENDER"):
        table.assign("sex", sex.recoded({"1": "male", "2": "female"}))
    if race := table.take("PTRACCAT"):
        table.assign("race", race.recoded(_RACES))
    table.assign("education", table.find("PTEDUCAT"))
    table.assign("mmse", table.find("MMSCORE"))
    meanings = {"DIAGNOSIS": _STATES, "DXCURREN": _STATES, "DXCHANGE": _CHANGES, "DX": _WORDS}
    diagnoses = [given.recoded(states) for name, states in meanings.items() if (given := table.take(name))]
    table.assign("diagnosis", first_filled(diagnoses))
    if codes and table.find("DX_bl", "Years_bl", "EXAMDATE_bl") and (age := table.take("AGE")):
        table.assign("age", _ages(table, age, codes))
        table.from_baseline = True


def _ages(table: Table, baseline: Column, codes: Column) -> Column:
    """The merged table repeats the age at baseline on every row."""
    elapsed = table.find("Years_bl")
    cells = []
    for row, cell in enumerate(baseline.cells):
        age, years = as_number(cell), as_number(elapsed.cells[row]) if elapsed else None
        if age is not None and age > 0 and years is not None:
            cells.append(f"{age + years:.2f}")
        else:
            cells.append(cell if fold(codes.cells[row]) == "bl" else "")
    return Column(baseline.name, cells, _MISSING)


FORMAT = TableFormat("ADNI-style table", _recognise, _prepare)
