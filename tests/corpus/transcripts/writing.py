"""Write made-up speech in each format, and read it back."""

import json
import re

from cogspeech.core.settings import Settings
from cogspeech.core.settings.transcripts import TranscriptSettings
from cogspeech.corpus.transcripts import read_transcript


def settings_with(**values):
    return Settings(transcripts=TranscriptSettings(**values))


def read(folder, name, content, settings=None, **arguments):
    path = folder / name
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return read_transcript(path, settings or Settings(), **arguments)


def said(file):
    """The participant's spoken words."""
    return " ".join(word.text for utterance in file.transcript.own for word in utterance.spoken)


def chat(*lines, participants="PAR Participant, INV Investigator", language="eng"):
    """A CHAT file, in which {1_2} stands for a time bullet."""
    rows = ["@UTF8", "@Begin", f"@Languages:\t{language}", f"@Participants:\t{participants}", *lines, "@End", ""]
    return re.sub(r"\{(\d+_\d+)\}", "\x15\\1\x15", "\n".join(rows))


def clock(time_s, mark="."):
    return f"00:{int(time_s // 60):02}:{time_s % 60:06.3f}".replace(".", mark)


def srt(cues):
    blocks = (
        f"{n}\n{clock(a, ',')} --> {clock(b, ',')}\n{who}: {text}\n" for n, (who, a, b, text) in enumerate(cues, 1)
    )
    return "\n".join(blocks)


def vtt(cues):
    blocks = (
        f"f3a/{n}-0\n{clock(a)} --> {clock(b)}\n<v {who}>{text}</v>\n" for n, (who, a, b, text) in enumerate(cues)
    )
    return "WEBVTT\n\nNOTE made up\nfor a test\n\n" + "\n".join(blocks)


def plain(cues):
    return "".join(f"[{clock(a)} - {clock(b)}] {who}: {text}\n" for who, a, b, text in cues)


def whisper(cues):
    segments = [{"speaker": who, "start": a, "end": b, "text": f" {text}"} for who, a, b, text in cues]
    return json.dumps({"language": "en", "segments": segments})


def _by_tier(cues):
    return {name: [cue[1:] for cue in cues if cue[0] == name] for name in sorted({cue[0] for cue in cues})}


def textgrid(cues):
    """Praat's short form."""
    rows = ['File type = "ooTextFile"', 'Object class = "TextGrid"', "", "-0", 600, "<exists>", len(_by_tier(cues))]
    for name, items in _by_tier(cues).items():
        rows += ['"IntervalTier"', f'"{name}"', 0, 600, len(items)]
        for a, b, text in items:
            rows += [a, b, '"' + text.replace('"', '""') + '"']
    return "\n".join(map(str, rows)) + "\n"


def elan(cues, more=""):
    slots, tiers = [], []
    for name, items in _by_tier(cues).items():
        tiers.append(f'<TIER TIER_ID="{name}">')
        for a, b, text in items:
            n = len(slots)
            slots += [
                f'<TIME_SLOT TIME_SLOT_ID="t{n + i}" TIME_VALUE="{round(t * 1000)}"/>' for i, t in enumerate((a, b))
            ]
            tiers.append(
                f'<ANNOTATION><ALIGNABLE_ANNOTATION ANNOTATION_ID="a{n}" '
                f'TIME_SLOT_REF1="t{n}" TIME_SLOT_REF2="t{n + 1}">'
                f"<ANNOTATION_VALUE>{text}</ANNOTATION_VALUE></ALIGNABLE_ANNOTATION></ANNOTATION>"
            )
        tiers.append("</TIER>")
    body = "\n".join(["<TIME_ORDER>", *slots, "</TIME_ORDER>", *tiers, more])
    return f'<?xml version="1.0" encoding="UTF-8"?>\n<ANNOTATION_DOCUMENT>\n{body}\n</ANNOTATION_DOCUMENT>\n'


WRITERS = {"a.srt": srt, "a.vtt": vtt, "a.txt": plain, "a.json": whisper, "a.TextGrid": textgrid, "a.eaf": elan}
