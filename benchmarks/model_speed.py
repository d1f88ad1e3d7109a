"""The cost of training and comparing, in CPU seconds on one thread, and `trajectory` on PAQUID.

python -m benchmarks.model_speed DATA [--visits N]...
"""

import argparse
import resource
import time
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

import numpy as np
import pandas as pd
from sklearn.feature_selection import SelectKBest, f_classif
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from threadpoolctl import threadpool_limits

from benchmarks.default_recipe import feature_names
from cogspeech.core.settings import Settings
from cogspeech.models.columns import matrix, predictors
from cogspeech.models.comparison import compare, run_trials
from cogspeech.models.estimators.topk import SIZES
from cogspeech.models.fitting import Candidate
from cogspeech.models.folds import inner_splits
from cogspeech.models.protocols import Round, plan
from cogspeech.models.registry import get_recipe
from cogspeech.models.training import train
from tests.models.cohorts import make_cohort, paquid

T = TypeVar("T")
SETTINGS = Settings()
DEFAULT, TOPK = get_recipe("default"), get_recipe("topk")


def timed(work: Callable[..., T], *arguments: object) -> tuple[T, float]:
    start = time.process_time()
    return work(*arguments), time.process_time() - start


def cohort(visits: int) -> pd.DataFrame:
    return make_cohort(visits // 2, 2, strength=0.6, families=feature_names([DEFAULT]))


def plain_loop(candidate: Candidate, rounds: list[Round]) -> np.ndarray:
    """The topk recipe as one would write it with scikit-learn: the same outer and inner folds, and the same grid."""
    X, truth = candidate.prepared.X, candidate.truth
    values, predicted = matrix(X, predictors(X)), np.empty((rounds[-1].repeat + 1, len(X)))
    steps = SimpleImputer(strategy="median"), StandardScaler(), SelectKBest(f_classif), LogisticRegression(max_iter=999)
    for _, repeat, learned, test in rounds:
        inner = inner_splits(X.iloc[learned], truth[learned], candidate.seed)
        search = GridSearchCV(make_pipeline(*steps), {"selectkbest__k": SIZES}, scoring="neg_brier_score", cv=inner)
        predicted[repeat, test] = search.fit(values[learned], truth[learned]).predict_proba(values[test])[:, 1]
    return predicted


def against_scikit_learn() -> None:
    dataset = cohort(550)
    candidate = Candidate.of(TOPK, "ad", dataset, SETTINGS)
    rounds, _ = plan("folds", dataset, candidate.usable_rows(), candidate.truth, "ad", SETTINGS.training, None)
    theirs, their_time = timed(plain_loop, candidate, rounds)
    ([ours], _), our_time = timed(run_trials, [candidate], rounds, map)
    for name, predicted, seconds in (("scikit-learn loop", theirs, their_time), ("topk", ours.predicted, our_time)):
        print(f"{name}: {seconds:.1f} s, AUC {np.mean([roc_auc_score(candidate.truth, own) for own in predicted]):.4f}")
    print(f"compare topk, with controls and intervals: {timed(compare, [TOPK], 'ad', dataset, SETTINGS)[1]:.1f} s")


def on_paquid(folder: Path) -> None:
    for dated in (True, False):
        dataset = paquid(folder, dated=dated)
        scores = train(get_recipe("trajectory"), "mmse", dataset, SETTINGS).score(dataset)
        later = dataset["earlier__mmse"].notna() & dataset["mmse"].notna()
        error = (scores["value"] - dataset["mmse"])[later].abs().mean()
        covered = dataset["mmse"].between(scores["low"], scores["high"])[later].mean()
        print(f"PAQUID {'with' if dated else 'without'} dates: MAE {error:.3f}, coverage {covered:.1%}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--visits", type=int, action="append", help="only train and score, on this many visits")
    options = parser.parse_args()
    with threadpool_limits(1):
        for visits in options.visits or (120, 550):
            dataset = cohort(visits)
            model, training = timed(train, DEFAULT, "ad", dataset, SETTINGS)
            scoring = timed(model.score, dataset)[1]
            peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6
            print(f"{visits} synthetic visits, {len(model.inputs.columns)} features:", end=" ")
            print(f"train {training:.1f} s, score {scoring:.2f} s, peak {peak:.2f} GB", flush=True)
        if not options.visits:
            against_scikit_learn()
            on_paquid(options.data)


if __name__ == "__main__":
    main()
