"""spaCy's parse of a folder of texts, without named entities, and nothing else: FOLDER MODEL PROCESSES."""

import sys
from pathlib import Path

import spacy

if __name__ == "__main__":
    folder, model, processes = sys.argv[1:]
    nlp = spacy.load(model, exclude=["ner", "senter"])
    texts = (path.read_text(encoding="utf-8") for path in sorted(Path(folder).iterdir()))
    print(sum(map(len, nlp.pipe(texts, n_process=int(processes), batch_size=32))))
