"""REDCap exports, raw or with labels. The rows of an event and of its repeating instruments make one visit."""

import re
from collections import defaultdict
from collections.abc import Sequence
from functools import lru_cache
from graphlib import CycleError, TopologicalSorter
from itertools import pairwise

from cogspeech.core.settings import Settings
from cogspeech.corpus.tables.cells import parse_visit_number, succeeds
from cogspeech.corpus.tables.names import USUAL_NAMES, assign_own, candidates, meaning, own_meaning
from cogspeech.corpus.tables.redcap_dictionary import apply_dictionary, find_dictionary, read_dictionary
from cogspeech.corpus.tables.table import Column, Table, TableFormat, first_filled
from cogspeech.corpus.values import clean, fold, is_missing

EVENT = ("redcap_event_name", "Event Name")
INSTRUMENT = ("redcap_repeat_instrument", "Repeat Instrument")
INSTANCE = ("redcap_repeat_instance", "Repeat Instance")
_SITE = ("redcap_data_access_group", "Data Access Group")
_BOOKKEEPING = re.compile(
    r".+[_ ](?:complete|timestamp)|complete\?|survey (?:timestamp|identifier)|redcap_survey_identifier"
)
_CHECKBOX = re.compile(r"(.+?)___(.+)|(.+?)\s*\(choice=(.*)\)")
_MISSING = frozenset({"ni", "inv", "msk", "ninf", "pinf", "qs", "qi", "trc", "unc", "der", "np", "-999"})
_EVENT_NAME_LENGTH = 18  # REDCap cuts a label to this when it makes the unique name

Visit = tuple[str, str, str]  # the record, its event and, if the event repeats, the instance


def _recognise(table: Table, settings: Settings) -> bool:
    has_forms = any(column.name.endswith(("_complete", "Complete?")) for column in table.columns)
    is_marked = len(table.columns) > 1 and table.find(EVENT[0], *INSTANCE, *_SITE) is not None
    is_marked |= table.find(EVENT[1]) in table.columns[1:2]
    return is_marked or (has_forms and (fold(table.columns[0].name) == "recordid" or "_DATA_" in table.path))


def _prepare(table: Table, settings: Settings) -> None:
    if dictionary := find_dictionary(table, settings):
        apply_dictionary(table, read_dictionary(dictionary), settings)
        table.notes.append(f"Names and choices were taken from {dictionary.name}.")
    records = record_column(table, settings)
    events, instruments, instances = (
        column.cells if (column := table.take(*names)) else [""] * len(table.lines)
        for names in (EVENT, INSTRUMENT, INSTANCE)
    )
    events = list(map(event_name, events))
    table.columns = [column for column in table.columns if not _BOOKKEEPING.fullmatch(column.name.lower())]
    for column in table.columns:
        column.missing = frozenset() if column is records else _MISSING
    _read_checkboxes(table, settings)
    if not any(own_meaning(column.name, settings) == "participant_id" for column in table.columns):
        table.assign("participant_id", records)
    if site := table.take(*_SITE):
        table.assign("site", Column(site.name, [event_name(cell) for cell in site.cells]))
    _assign_fields(table, settings)
    assign_own(table, settings)
    if (people := table.fields.get("participant_id")) not in (None, records):
        table.fields["participant_id"] = _spread(people, records.cells)

    has_data = _rows_with_data(table)
    visits = [
        (record, event, "" if form else n)
        for record, event, form, n in zip(records.cells, events, instruments, instances, strict=True)
    ]
    _place_in_time(table, visits, instruments, instances)
    for field in ("sex", "education", "race", "site"):
        if field in table.fields:
            table.fields[field] = _spread(table.fields[field], records.cells)
    if any(events):
        dated = table.fields.get("visit_date")
        table.columns.append(
            Column("event", [e if not dated or dated.cells[row] else "" for row, e in enumerate(events)])
        )
    table.keep_rows(has_data)
    table.from_baseline = table.splits_visits = True


def record_column(table: Table, settings: Settings) -> Column:
    """The first column, whatever its name, unless the columns have been moved since the export."""
    marks = [column for name in (*EVENT, *INSTRUMENT, *INSTANCE, *_SITE) if (column := table.find(name))]
    first, *rest = table.columns
    if first in marks or (marks and rest[0] not in marks) or (not marks and table.find("record_id")):
        if named := table.find("record_id") or next(iter(candidates(table, "participant_id", settings)), None):
            return named
        if first in marks:
            raise table.error("no_header", "The export has no record identifier. Export it again with that field.")
    return first


@lru_cache(maxsize=1_024)
def event_name(text: str) -> str:
    """`Visit 1 (Arm 1: Drug)` and `visit_1_arm_1` are both `visit_1`."""
    name = re.sub(r"_arm_\d+[a-z]?$| \(arm \d+:.*\)$", "", clean(text).lower())
    return re.sub(r"[ _]+", "_", re.sub(r"[^\w ]", "", name))[:_EVENT_NAME_LENGTH].strip("_")


def _read_checkboxes(table: Table, settings: Settings) -> None:
    """A box is 1 or 0, and the boxes of a question such as race become one answer."""
    answers: dict[str, list[tuple[str, Column]]] = defaultdict(list)
    for place, column in enumerate(table.columns):
        if match := _CHECKBOX.fullmatch(column.name):
            question, choice = (match[1], match[2]) if match[1] else (match[3], match[4])
            ticks = {"checked": "1", "unchecked": "0"} | ({} if choice.isdigit() else {fold(choice): "1"})
            table.columns[place] = box = column.recoded(ticks)
            box.name = f"{question} {choice}"
            if meaning(question, settings) == "race" and match[3]:
                answers[question].append((choice, box))
    for question, boxes in answers.items():
        ticked = [
            "; ".join(choice for choice, box in boxes if box.cells[row] == "1") for row in range(len(table.lines))
        ]
        table.columns.append(Column(question, ticked))


def _assign_fields(table: Table, settings: Settings) -> None:
    """Each instrument may ask for the date or the score under a name of its own, and each row has one of them."""
    for field in USUAL_NAMES:
        if field not in table.fields and (found := candidates(table, field, settings)):
            if field not in ("visit_date", "participant_id"):
                found = [c for c in found if own_meaning(c.name, settings) or fold(c.name) == fold(found[0].name)]
            used = found[:1] if field == "participant_id" else _never_together(found)
            table.columns = [column for column in table.columns if column not in used]
            table.assign(field, first_filled(used))


def _never_together(columns: list[Column]) -> list[Column]:
    """The first column, and each further one that fills some row that those before it leave empty."""
    used = columns[:1]
    for column in columns[1:]:
        if any(cell and not any(other.cells[row] for other in used) for row, cell in enumerate(column.cells)):
            used.append(column)
    return used


def _rows_with_data(table: Table) -> list[int]:
    """REDCap exports a row, with unticked boxes, for an event that has not happened yet."""
    rows: set[int] = set()
    for column in (
        *table.columns,
        *(c for field, c in table.fields.items() if field not in ("participant_id", "site")),
    ):
        is_field = column not in table.columns
        rows.update(row for row, cell in enumerate(column.cells) if cell and (is_field or cell != "0"))
    return sorted(rows)


def _spread(column: Column, groups: Sequence[object]) -> Column:
    """Fill each blank with the value that the other rows of its group agree on."""
    values = defaultdict(set)
    filled = {cell for cell in column.filled() if fold(cell) not in column.missing}
    for group, cell in zip(groups, column.cells, strict=True):
        if cell in filled:
            values[group].add(cell)
    only = {group: cells.pop() for group, cells in values.items() if len(cells) == 1}
    return Column(
        column.name, [cell or only.get(g, "") for g, cell in zip(groups, column.cells, strict=True)], column.missing
    )


def _place_in_time(table: Table, visits: list[Visit], forms: Sequence[str], instances: Sequence[str]) -> None:
    """Give each row the date or number of its visit."""
    labels = [table.fields[field].cells for field in ("mmse", "moca", "diagnosis") if field in table.fields]
    labelled = [any(cells[row] for cells in labels) for row in range(len(visits))]
    own: Sequence[str] = [""] * len(visits)  # what makes a row a visit of its own
    if clock := next((field for field in ("visit_date", "visit_number", "label_date") if field in table.fields), None):
        own = table.fields[clock].cells
        table.fields[clock].cells = times = _inherited_times(own, visits, forms, labelled)
        if "age" in table.fields and not any(event for _, event, _ in visits):
            _move_age_to_first_instance(table, times, visits)
    elif "mmse_date" not in table.fields and (any(event for _, event, _ in visits) or any(instances)):
        tests = {form for form, has_label in zip(forms, labelled, strict=True) if has_label}
        numbers = own = [n if not form or form in tests else "" for form, n in zip(forms, instances, strict=True)]
        order = _event_numbers(table, visits)
        if len(order) > 1 or not any(own):
            step = 100 if any(own) else 1
            counts = [int(n) if n.isdecimal() else 0 for n in own]
            numbers = [str(order[event] * step + n) for (_, event, _), n in zip(visits, counts, strict=True)]
        table.assign("visit_number", Column("visit_number", numbers))
        table.notes.append("No column is the visit_date, so the events and instances order the visits.")
    _number_repeats(
        table, [n if form and not time else "" for form, n, time in zip(forms, instances, own, strict=True)]
    )


def _inherited_times(own: Sequence[str], visits: list[Visit], forms: Sequence[str], labelled: list[bool]) -> list[str]:
    """An undated row takes the date of its event's main row, else the one date that its other instruments give."""
    dated: dict[Visit, dict[str, set[str]]] = defaultdict(dict)
    for visit, form, time in zip(visits, forms, own, strict=True):
        if time:
            dated[visit].setdefault(form, set()).add(time)
    times = list(own)
    for row, (visit, form) in enumerate(zip(visits, forms, strict=True)):
        # With no events, a row that holds no label is about the person, unless the main row is itself a visit.
        if not own[row] and form not in (given := dated[visit]) and (visit[1] or labelled[row] or "" in given):
            options = given.get("") or set().union(*given.values())
            times[row] = min(options) if len(options) == 1 else ""
    return times


def _move_age_to_first_instance(table: Table, times: Sequence[str], visits: list[Visit]) -> None:
    ages = list(table.fields["age"].cells)
    waiting: dict[str, str] = {}
    for row, (record, _, _) in enumerate(visits):
        if not times[row]:
            waiting[record], ages[row] = ages[row] or waiting.get(record, ""), ""
        elif record in waiting:
            ages[row] = ages[row] or waiting[record]
            del waiting[record]
    table.fields["age"].cells = ages


def _event_numbers(table: Table, visits: list[Visit]) -> dict[str, int]:
    """The number in each event's name, else its place in the order in which the export lists a record's events."""
    events = list(dict.fromkeys(event for _, event, _ in visits))
    if all(succeeds(parse_visit_number, event) for event in events):
        numbers = {event: parse_visit_number(event) for event in events}
        if (
            len(set(numbers.values())) == len(events)
            and len({fold(e).strip("0123456789") for e in events} - {"baseline"}) < 2
        ):
            return numbers
    sorter: TopologicalSorter[str] = TopologicalSorter(dict.fromkeys(events, ()))
    for (record, earlier), (same, later) in pairwise(dict.fromkeys(visit[:2] for visit in visits)):
        if record == same:
            sorter.add(later, earlier)
    try:
        return {event: number for number, event in enumerate(sorter.static_order(), 1)}
    except CycleError:
        message = "The records list their events in different orders. Export the date of each visit too."
        raise table.error("bad_header", message) from None


def _number_repeats(table: Table, repeats: list[str]) -> None:
    """Later instances of an undated instrument, such as a list of medicines, give drug_2, drug_3 and so on."""
    tasks = table.fields["task"].cells if "task" in table.fields else [""] * len(repeats)
    later = {row: n for row, n in enumerate(repeats) if n and fold(n) != "1" and is_missing(tasks[row])}
    for column in list(table.columns) if later else ():
        for number in dict.fromkeys(n for row, n in later.items() if column.cells[row]):
            cells = [cell if later.get(row) == number else "" for row, cell in enumerate(column.cells)]
            table.columns.append(Column(f"{column.name}_{fold(number)}", cells, column.missing))
        column.cells = ["" if row in later else cell for row, cell in enumerate(column.cells)]


FORMAT = TableFormat("REDCap export", _recognise, _prepare)
