"""The opensmile package, set by set, over a folder of recordings."""

from argparse import ArgumentParser
from pathlib import Path

import opensmile
import pandas as pd

if __name__ == "__main__":
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("output")
    parser.add_argument("sets", nargs="+")
    parser.add_argument("--resample", action="store_true", help="to 16 kHz, which changes the values")
    options = parser.parse_args()
    files = sorted(map(str, options.folder.iterdir()))
    rate = {"sampling_rate": 16_000, "resample": True} if options.resample else {}
    sets = (
        opensmile.Smile(opensmile.FeatureSet[name], num_workers=2, multiprocessing=True, **rate)
        for name in options.sets
    )
    pd.concat([smile.process_files(files) for smile in sets], axis=1).to_csv(options.output)
