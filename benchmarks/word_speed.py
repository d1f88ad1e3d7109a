"""CPU time of the word-table families beside the parse: ``python -m benchmarks.word_speed DATA``."""

import argparse
from pathlib import Path
from time import process_time

from cogspeech.core.records import Sample, Transcript, Utterance
from cogspeech.features.family import Analysis
from cogspeech.features.registry import get_family
from cogspeech.features.text.norms import load_norms
from cogspeech.features.text.parse import parse_batch
from cogspeech.features.text.sentiment import subjectivity_lexicon
from cogspeech.features.text.wordnet import load_wordnet
from cogspeech.features.topics import load_topics
from training.stories import read_stories

WORDS, TURN_WORDS = 24_000, 120


def main(data: Path) -> None:
    start = process_time()
    for load in (load_norms, load_wordnet, subjectivity_lexicon, load_topics):
        load()
    print(f"Loading the tables: {1e3 * (process_time() - start):.0f} ms")
    words = " ".join(story.text for story in read_stories(data / "stories_fairytaleqa", "test")).split()
    turns = [Utterance("PAR", True, " ".join(words[at : at + TURN_WORDS])) for at in range(0, 2 * WORDS, TURN_WORDS)]
    half = len(turns) // 2
    parse_batch([Transcript((Utterance("PAR", True, "This loads the model."),))])
    for transcripts in ([Transcript((turn,)) for turn in turns[:half]], [Transcript(tuple(turns[half:]))]):
        print(f"{len(transcripts)} x {WORDS // len(transcripts)} words, microseconds per word:")
        start = process_time()
        parses = parse_batch(transcripts)
        print(f"  {'parse':18} {1e6 * (process_time() - start) / WORDS:.1f}")
        for family in map(get_family, ("psycholinguistic", "semantic", "topics")):
            start = process_time()
            for transcript, parse in zip(transcripts, parses, strict=True):
                family.compute(Analysis(Sample(transcript=transcript), parse), {})
            print(f"  {family.name:18} {1e6 * (process_time() - start) / WORDS:.1f}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds the open data sets")
    main(parser.parse_args().data)
