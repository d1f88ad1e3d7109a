"""CPU seconds of one fit of the papers' recipes, beside scikit-learn's search over the same folds and grid.

python -m benchmarks.paper_speed [RECIPE:TARGET]...
"""

import argparse
import time

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator
from sklearn.ensemble import RandomForestClassifier
from sklearn.feature_selection import SelectKBest
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.model_selection import GridSearchCV
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVR
from threadpoolctl import threadpool_limits

from cogspeech.core.settings import Settings
from cogspeech.models.columns import matrix
from cogspeech.models.estimators import kong, pou_prom
from cogspeech.models.fitting import Candidate
from cogspeech.models.folds import inner_splits
from cogspeech.models.parts import grids
from cogspeech.models.parts.paper_sets import KONG, paper_columns
from cogspeech.models.recipe import Recipe
from cogspeech.models.registry import get_recipe
from tests.models.cohorts import TASK, make_cohort
from tests.models.paper_cohorts import real_features

CASES = (
    "kong_masrani:ad",
    "pou_prom_gcca:ad",
    "pou_prom_gcca:mmse",
    "stoppa_graph_forest:stage",
    "stoppa_graph_ridge:mmse",
    "sun_fusion:mmse",
    "pou_prom_plain:ad",
    "stoppa_flat_forest:ad",
    "stoppa_flat_ridge:mmse",
    "stoppa_flat_svm:mmse",
    "stoppa_flat_bayes:ad",
)
PEOPLE = 220  # with two visits each: the training part of a fold of 550 visits


def cohort(recipe: Recipe) -> pd.DataFrame:
    """Synthetic values in the real columns, and transcripts of 13 utterances in words of Zipfian frequency."""
    families = {view: real_features(view) for view in recipe.views if view not in ("demographic", "utterances")}
    tasks = recipe.tasks or (TASK, "category_fluency", "letter_fluency")
    dataset, random = make_cohort(PEOPLE, 2, families=families or {"lexical": 3}, tasks=tasks), np.random.default_rng(0)
    lines = ([random.zipf(1.2, length) % 1_500 for length in random.integers(3, 15, 13)] for _ in dataset.index)
    texts = ["\n".join(" ".join(f"w{word}" for word in line) for line in own) for own in lines]
    return dataset.assign(**{f"{TASK}__utterances__{stream}": texts for stream in ("text", "verbatim")})


def plain_search(case: str, X: pd.DataFrame, truth: np.ndarray, ours: BaseEstimator) -> float:
    """The seconds of GridSearchCV and the final fit; NaN for a recipe that scikit-learn lacks the parts of."""
    columns = paper_columns(X, KONG) if case.startswith("kong") else ours.columns_
    random = np.random.default_rng(0)
    forests = [
        {"min_samples_leaf": [own["leaf"]], "bootstrap": [own["bootstrap"]], "max_depth": [own["depth"]]}
        for own in grids.ForestGrid.grid(False, random, 3)
    ]
    machines = [
        {"kernel": [own["kind"]], "degree": [own["degree"]], "C": [own["C"]]}
        for own in grids.SvmGrid.grid(True, random, 0)
    ]
    alphas = [own["alpha"] * len(X) for own in grids.RidgeGrid.grid(True, random, 0)]
    smoothings = [own["smoothing"] for own in grids.BayesGrid.grid(False, random, 0)]
    sizes = [min(size, len(columns)) for size in kong.SIZES]
    peers = {  # the model, its grid, the inner folds and the final forest's trees
        "kong_masrani:ad": (LogisticRegression(), [{"k": sizes}], 5, None),
        "pou_prom_plain:ad": (RandomForestClassifier(pou_prom.TUNING_TREES), [{"k": pou_prom.FOREST_SIZES}], 3, 100),
        "stoppa_flat_forest:ad": (RandomForestClassifier(grids.TUNING_TREES), forests, 3, grids.FOREST_TREES),
        "stoppa_flat_ridge:mmse": (Ridge(), [{"alpha": alphas}], 5, None),
        "stoppa_flat_svm:mmse": (SVR(), machines, 5, None),
        "stoppa_flat_bayes:ad": (GaussianNB(), [{"var_smoothing": smoothings}], 5, None),
    }
    if case not in peers:
        return np.nan
    model, grid, folds, trees = peers[case]
    steps = [("impute", SimpleImputer(strategy="median")), ("scale", StandardScaler())]
    pipeline = Pipeline([*steps, *([("best", SelectKBest())] if "k" in grid[0] else []), ("model", model)])
    named = [{"best__k" if key == "k" else f"model__{key}": values for key, values in own.items()} for own in grid]
    values, started = matrix(X, columns), time.process_time()
    search = GridSearchCV(pipeline, named, cv=inner_splits(X, truth, 0, folds), refit=False).fit(values, truth)
    pipeline.set_params(**search.best_params_, **({"model__n_estimators": trees} if trees else {})).fit(values, truth)
    return time.process_time() - started


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", nargs="*", default=CASES, metavar="RECIPE:TARGET")
    print(f"{'synthetic, 440 visits':30}{'ours':>8}{'sklearn':>9}")
    for case in parser.parse_args().cases:
        name, target = case.split(":")
        candidate = Candidate.of(get_recipe(name), target, cohort(get_recipe(name)), Settings())
        candidate.recipe.build(target, 0)  # imports are not timed
        with threadpool_limits(1):
            started = time.process_time()
            ours = candidate.fit(np.arange(2 * PEOPLE))
            seconds = time.process_time() - started
            plain = plain_search(case, candidate.prepared.X, candidate.truth, ours)
        print(f"{case:30}{seconds:8.2f}{plain:9.2f}", flush=True)


if __name__ == "__main__":
    main()
