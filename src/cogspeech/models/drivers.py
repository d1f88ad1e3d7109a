"""The features that moved each score most."""

from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator

from cogspeech.models.columns import matrix, parse, predictors, text_columns
from cogspeech.models.parts.scaling import Scaler
from cogspeech.models.parts.selection import pearson_ranking
from cogspeech.models.recipe import Target
from cogspeech.models.targets import outputs

SHOWN = 5
PROBES = 8  # of speech features, and as many of other facts


def choose_probes(estimator: BaseEstimator, X: pd.DataFrame, target: Target) -> dict[str, float]:
    """For an estimator that cannot explain itself: the features that its scores follow most, with their medians."""
    if hasattr(estimator, "contributions"):
        return {}
    read = set(getattr(estimator, "columns_", X.columns))
    level = outputs(estimator, X, target)[1]
    probes: dict[str, float] = {}
    for speech in (True, False):
        if columns := [name for name in predictors(X) if name in read and bool(parse(name).task) == speech]:
            values = matrix(X, columns)
            scaler = Scaler().fit(values)
            best = pearson_ranking(scaler.transform(values), level)[:PROBES]
            probes |= {columns[place]: float(scaler.median_[place]) for place in best if scaler.varies_[place]}
    return probes


def drivers(
    estimator: BaseEstimator,
    X: pd.DataFrame,
    target: Target,
    level: np.ndarray,
    probes: dict[str, float],
    typical_level: float,
) -> list[list[dict[str, Any]]]:
    """Each row's strongest features, with their values and their effects in log-odds, MMSE points or stages.

    The effect is the estimator's own account, else the change in the score when the feature is set to its median.
    A model of the words alone credits its whole distance from a typical score to the text, valued by its length.
    """
    if hasattr(estimator, "contributions"):
        effects = estimator.contributions(X)
    else:
        changed = {name: np.where(X[name].isna(), np.nan, median) for name, median in probes.items()}
        effects = pd.DataFrame(
            {name: level - outputs(estimator, X.assign(**{name: new}), target)[1] for name, new in changed.items()},
            index=range(len(X)),
        )
    names = effects.columns.tolist()
    values, sizes = matrix(X, names), effects.to_numpy(dtype=float)
    if not names and (texts := text_columns(X)):
        names = texts
        values = np.array([[len(text.split()) if text else np.nan for text in X[name]] for name in texts]).T
        known = ~np.isnan(values)
        sizes = known * ((level - typical_level) / np.maximum(known.sum(axis=1), 1))[:, None]
    strengths = np.where(np.isnan(values), 0, np.abs(sizes))
    if len(names) > SHOWN:
        best = np.argpartition(-strengths, SHOWN, axis=1)[:, :SHOWN]
    else:
        best = np.tile(np.arange(len(names)), (len(X), 1))
    return [
        [
            {"feature": names[at], "value": float(f"{values[row, at]:.7g}"), "contribution": float(sizes[row, at])}
            for at in sorted(places, key=lambda at: (-strengths[row, at], at))
            if strengths[row, at] > 1e-9
        ]
        for row, places in enumerate(best.tolist())
    ]
