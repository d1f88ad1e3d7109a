"""What is said at a synthetic visit, and when."""

import re
from collections.abc import Iterator
from random import Random
from typing import NamedTuple

from cogspeech.corpus.synthetic import wording
from cogspeech.corpus.synthetic.people import Visit
from cogspeech.corpus.synthetic.sounds import seconds

MIN_WORDS, ENOUGH_WORDS = 60, 100
PAUSES_S = {"(.)": (0.35, 0.55), "(..)": (0.7, 1.0), "(...)": (1.2, 1.7)}
CHOICE = re.compile(r"\(([^()]*)\)")
RETRACED = re.compile(r"<[^>]*> \[//\] ")
THING = re.compile(r"\{(\w+)\}")
CONTRACTIBLE = re.compile(r"\b(?:(he|she|it|that|there) i(?=s\b)|(does|has) not\b)")


class Token(NamedTuple):
    text: str  # as CHAT writes it
    start_s: float
    end_s: float


class Line(NamedTuple):
    is_participant: bool
    tokens: list[Token]


def make_dialogue(visit: Visit) -> list[Line]:
    """The examiner's instruction and prompt, and about half a minute of description."""
    random = Random(f"{visit.key}/dialogue")
    pace = visit.person.voice.pace * (0.95 + 0.12 * visit.difficulty)
    lines: list[Line] = []
    clock = 0.0

    def say(text: str, *, is_participant: bool = True) -> None:
        nonlocal clock
        clock += random.uniform(0.3, 0.5) + random.random() * 0.5 * visit.difficulty
        tokens = []
        for token in text.split():
            length = random.uniform(*PAUSES_S[token]) if token in PAUSES_S else seconds(token) * pace
            tokens.append(Token(token, clock, clock + length))
            clock += length
        lines.append(Line(is_participant, tokens))

    say(random.choice(wording.INSTRUCTIONS), is_participant=False)
    words, enough_s = 0, random.uniform(24, 30)
    prompt_after = random.randint(4, 6) if random.random() < 0.3 + 0.6 * visit.difficulty else None
    for count, sentence in enumerate(_sentences(visit, random), start=1):
        say(_disfluent(sentence, visit, random))
        words += len(RETRACED.sub("", sentence).split()) - 1
        if words >= ENOUGH_WORDS or (words >= MIN_WORDS and clock >= enough_s):
            break
        if count == prompt_after:
            say(random.choice(wording.PROMPTS), is_participant=False)
    say(random.choice(wording.CLOSINGS))
    return lines


def _sentences(visit: Visit, random: Random) -> Iterator[str]:
    """Sentences without end. With difficulty they get plainer, wander and go back over the same ground."""
    person, difficulty = visit.person, visit.difficulty
    main, details = list(wording.SCENES[: wording.MAIN_SCENES]), list(wording.SCENES[wording.MAIN_SCENES :])
    if random.random() < 0.3:  # begin with the mother
        main = main[3:] + main[:3]
    while True:
        random.shuffle(details)
        for scene in main + details:
            if random.random() < 0.25 * difficulty:
                yield random.choice(wording.LOST)
            if random.random() < 0.05 + 0.2 * difficulty:
                scene = random.choice(main)
            sentence = _fill(random.choice(scene.plain if random.random() < difficulty else scene.rich), visit, random)
            if person.contracts:
                sentence = CONTRACTIBLE.sub(lambda match: f"{match[1]}'" if match[1] else f"{match[2]}n't", sentence)
            if random.random() < 0.45:
                sentence = f"{random.choice(person.openers)} {sentence}"
            yield f"{sentence} {person.aside} ." if random.random() < 0.15 else f"{sentence} ."


def _fill(template: str, visit: Visit, random: Random) -> str:
    def name(match: re.Match[str]) -> str:
        names = wording.NAMES[match[1]]
        if random.random() < 0.5 * visit.difficulty:
            return random.choice(names.vague)
        word = visit.person.names[match[1]] if random.random() < 0.85 else random.choice(names.exact)
        return f"<{names.slip}> [//] {word}" if random.random() < 0.02 + 0.12 * visit.difficulty else word

    return THING.sub(name, CHOICE.sub(lambda match: random.choice(match[1].split("|")), template))


def _disfluent(sentence: str, visit: Visit, random: Random) -> str:
    """Add fillers, pauses, fragments and repetitions, outside any retraced group."""
    difficulty = visit.difficulty
    *units, terminator = re.findall(rf"(?:{RETRACED.pattern})?\S+", sentence)
    said = []
    for position, unit in enumerate(units):
        if position and random.random() < 0.015 + 0.07 * difficulty:
            said.append(random.choices(list(PAUSES_S), (1.5, 0.3 + difficulty, 0.6 * difficulty))[0])
        if random.random() < 0.015 + 0.06 * difficulty:
            said.append(f"&-{visit.person.filler}")
        if unit.isalpha() and random.random() < 0.01 + 0.05 * difficulty:
            said.append(f"&+{unit[:2]}" if len(unit) > 4 else f"{unit} [/]")
        said.append(unit)
    return " ".join([*said, terminator])


def to_chat(visit: Visit, lines: list[Line], *, audio: bool) -> str:
    """The text of the visit's CHAT file. It holds no diagnosis or score."""
    month = "JAN FEB MAR APR MAY JUN JUL AUG SEP OCT NOV DEC".split()[visit.date.month - 1]  # noqa: SIM905
    rows = [
        "@UTF8",
        "@Begin",
        "@Languages:\teng",
        "@Participants:\tPAR Participant, INV Investigator",
        f"@ID:\teng|synthetic|PAR|{visit.age};|{visit.person.sex}|||Participant|||",
        "@ID:\teng|synthetic|INV|||||Investigator|||",
        f"@Media:\t{visit.name}, audio{'' if audio else ', missing'}",
        f"@Date:\t{visit.date.day:02d}-{month}-{visit.date.year}",
        "@Comment:\tsynthetic data, made by cogspeech; no real person said this",
    ]
    for is_participant, tokens in lines:
        bullet = f"\x15{round(tokens[0].start_s * 1000)}_{round(tokens[-1].end_s * 1000)}\x15"
        rows.append(f"*{'PAR' if is_participant else 'INV'}:\t{' '.join(token.text for token in tokens)} {bullet}")
    return "\n".join([*rows, "@End", ""])
