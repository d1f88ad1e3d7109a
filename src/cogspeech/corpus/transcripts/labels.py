"""Speaker labels and clock times at the start of lines, as plain text and subtitles have them."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from cogspeech.corpus.transcripts.source import Source
from cogspeech.corpus.transcripts.speakers import Role, declared_labels, folded, is_generic, role_of

CLOCK = r"(?:\d{1,3}:)?\d{1,3}:\d\d(?:[.,]\d{1,6})?"
CLOCK_TIME = re.compile(CLOCK)
_STAMP = rf"[\[(]?(?P<start>{CLOCK})(?: ?(?:-->|-|–) ?(?P<end>{CLOCK}))?[\])]?"
_NAME = r"(?P<name>[^\W_][\w .,'’#@&/()-]{0,59}?)"
_LEADING_STAMP = re.compile(rf"{_STAMP}(?:\s+(?:- )?|$|(?<=[\])]))")
_WITH_COLON = re.compile(
    rf"(?:>> ?|- ?)?[*\[]{{0,2}}{_NAME}[*\]]{{0,2}}(?:\s{{0,3}}{_STAMP})?\s?[:：](?!\d\d\b|//)\*{{0,2}}"
)
_WITH_STAMP = re.compile(rf"\[?{_NAME}\]?\s{{1,8}}{_STAMP}$")
_BARE = re.compile(rf"\[{_NAME}\]|{_NAME.replace('name', 'other')}(?:\t| [-–—] |$)")
_PARTICLES = frozenset({"de", "van", "von", "der", "da", "del", "la", "bin", "al"})


class Line(NamedTuple):
    text: str  # what follows the label
    label: str | None = None
    start_s: float | None = None
    end_s: float | None = None
    whole: str = ""  # the line, should its label turn out to be speech


def seconds(clock: str) -> float:
    """Read ``1:02:03.5``, ``02:03`` or ``00:02:03,500``."""
    parts = reversed(clock.replace(",", ".").split(":"))
    return round(sum(float(part) * 60**power for power, part in enumerate(parts)), 6)


def split_line(row: str, declared: set[str]) -> Line:
    """Take off a line what may be a label, and a time before or after it."""
    row = row.strip()
    stamp = _LEADING_STAMP.match(row)
    rest = row[stamp.end() :] if stamp else row
    match = _WITH_COLON.match(rest) or _WITH_STAMP.match(rest)
    if match and (_is_known(match["name"], declared) or _looks_like_name(match["name"])):
        text = rest[match.end() :].strip()
        if not stamp and not match["start"] and text[:1] in "[(" and (after := _LEADING_STAMP.match(text)):
            return Line(text[after.end() :], match["name"].strip(), *_times(after), rest)
        return Line(text, match["name"].strip(), *_times(stamp or match), rest)
    if (match := _BARE.match(rest)) and _stands_without_colon(name := match["name"] or match["other"], declared):
        return Line(rest[match.end() :].lstrip(": "), name.strip(), *_times(stamp), rest)
    if stamp and rest and row[0].isdigit() and row.count(":", 0, stamp.end()) == 1 and row[0] != "0":
        return Line(row)  # 3:30 is when we eat
    return Line(rest, None, *_times(stamp))


def settle_labels(source: Source, lines: Sequence[Line]) -> list[Line]:
    """Decide for the whole file which of the possible labels are labels; the others go back into the speech."""
    declared = declared_labels(source)
    spelling: dict[str, str] = {}
    counts = Counter(spelling.setdefault(folded(line.label), line.label) for line in lines if line.label)
    known = {label for label in counts if _is_known(label, declared)}
    unknown = counts.keys() - known
    recurring = {label for label in unknown if counts[label] > 1}
    if known:
        only_examiners = all(role_of(label) is Role.EXAMINER for label in known | recurring)
        by_name = not all(map(is_generic, known | recurring))
        likely = {label for label in unknown if " " in label or is_generic(label)}
        labels = known | (unknown if only_examiners or by_name else recurring | likely)
    else:
        spoken = [line for line in lines if line.label or line.text]
        opens_file = bool(spoken and spoken[0].label)
        is_dialogue = counts.total() > 1 and (opens_file or len(recurring) > 1 or 2 * counts.total() > len(spoken))
        labels = unknown if is_dialogue else set()
    settled = []
    for line in lines:
        if line.label and (label := spelling[folded(line.label)]) in labels:
            settled.append(line._replace(label=label))
        else:
            settled.append(line._replace(text=line.whole, label=None) if line.label else line)
    return settled


def _times(stamp: re.Match[str] | None) -> tuple[float | None, float | None]:
    if not stamp or not stamp["start"]:
        return None, None
    return seconds(stamp["start"]), seconds(stamp["end"]) if stamp["end"] else None


def _is_known(name: str, declared: set[str]) -> bool:
    if role_of(name) is Role.COMPANION or name.lower() == "question":  # "Mother: she is drying a plate"
        return folded(name) in declared or name.isupper() or folded(name) in ("oth", "other", "caregiver", "carer")
    return is_generic(name) or folded(name) in declared


def _stands_without_colon(name: str, declared: set[str]) -> bool:
    """Only labels that nobody would say by themselves: "Doctor" alone on a line may be a word in a list."""
    key = folded(name)
    plain = key.rstrip("0123456789") in ("participant", "interviewer", "investigator", "examiner", "interviewee")
    return key in declared or name in ("PAR", "INV") or plain or (key.startswith("speaker") and key[7:].isdigit())


def _looks_like_name(name: str) -> bool:
    words = name.partition("(")[0].split()
    if len(words) == 1:
        return not words[0].isdigit()
    capitalised = all(not word[0].islower() or word in _PARTICLES for word in words)
    return len(words) <= 5 and (capitalised or words[-1] in ("iPhone", "iPad"))
