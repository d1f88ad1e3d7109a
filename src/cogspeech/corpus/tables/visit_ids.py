"""Making the visit ids that a study types belong to one participant each."""

import re
from collections import Counter
from collections.abc import Sequence

_DATE_OR_YEAR = re.compile(r"(?<![0-9])(?:19|20)[0-9]{2}(?:[-_/.]?[0-9]{2}){0,2}(?![0-9])")


def own_visit_ids(people: Sequence[str | None], given: Sequence[str | None]) -> tuple[list[str | None], set[str]]:
    """Each row's visit id, and the ids that were given to two people by mistake.

    Ids are kept as they are typed while each belongs to one person. Once two people share a name such as V1 or
    baseline, all such names get the participant's id before them. Serial numbers such as S0042 are kept, unless most
    of them repeat across people.
    """
    pairs = {(person, name) for person, name in zip(people, given, strict=True) if person and name}
    loose = {(person, name) for person, name in pairs if not _names_person(name, person)}
    serial = {pair for pair in loose if is_serial(pair[1])}
    users = Counter(name for _, name in serial)
    if 2 * sum(count for count in users.values() if count > 1) > len(serial):
        serial = set()
    common = loose - serial
    if len({name for _, name in common}) == len(common):
        common = set()
    ids = {pair: f"{pair[0]}_{pair[1]}" if pair in common else pair[1] for pair in pairs}
    shared = {name for name, count in Counter(ids.values()).items() if count > 1}
    return list(map(ids.get, zip(people, given, strict=True))), shared  # type: ignore[arg-type]


def _names_person(name: str, person: str) -> bool:
    if person.isdigit() and len(person) < 3:  # the 1 of V1 is not participant 1
        return name.startswith(person) and len(name) > len(person) and not name[len(person)].isdigit()
    before, found, after = name.partition(person)
    return bool(found) and not before[-1:].isalnum() and not (after[:1].isdigit() and person[-1].isdigit())


def is_serial(name: str) -> bool:
    """Whether a visit id looks like a running number of the whole study."""
    return sum(map(str.isdigit, name)) >= 3 and (name.isdigit() or any(map(str.isdigit, _DATE_OR_YEAR.sub("", name))))
