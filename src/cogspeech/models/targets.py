"""What each target means: from labels to numbers, and from an estimator's output to numbers."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from cogspeech.models.recipe import Target

if TYPE_CHECKING:
    import pandas as pd
    from sklearn.base import BaseEstimator

STAGES = ("none", "questionable", "mild", "moderate", "severe")
STAGE_FLOORS = (30, 26, 21, 11)  # the lowest MMSE of each stage but the last (Perneczky et al. 2006)
AD_CODES = {"control": 0.0, "ad": 1.0, "dementia": 1.0}
MAX_MMSE = 30.0


def stage_index(mmse: np.ndarray) -> np.ndarray:
    """The place in `STAGES` of each score, rounded to a whole point; NaN for NaN."""
    below = np.floor(mmse + 0.5)[:, None] < np.array(STAGE_FLOORS)
    return np.where(np.isnan(mmse), np.nan, below.sum(axis=1))


def truth_of(dataset: pd.DataFrame, target: Target) -> np.ndarray:
    """Each visit's target as a number: 0 or 1, the MMSE, or the stage's index. NaN where it has none."""
    if target == "ad":
        return np.array([AD_CODES.get(name, np.nan) for name in dataset["diagnosis"]], dtype=float)
    mmse = dataset["mmse"].astype("Float64").to_numpy(dtype=float, na_value=np.nan)
    return mmse if target == "mmse" else stage_index(mmse)


def as_labels(truth: np.ndarray, target: Target) -> np.ndarray:
    """The y that estimators are given."""
    if target == "mmse":
        return truth
    return truth.astype(int) if target == "ad" else np.array(STAGES)[truth.astype(int)]


def as_numbers(y: np.ndarray, target: Target) -> np.ndarray:
    """The inverse of `as_labels`."""
    if target == "stage":
        return (np.asarray(y)[:, None] == np.array(STAGES)).argmax(axis=1).astype(float)
    return np.asarray(y, dtype=float)


def sigmoid(log_odds: np.ndarray) -> np.ndarray:
    return 0.5 + 0.5 * np.tanh(log_odds / 2)


def logit(probability: np.ndarray) -> np.ndarray:
    bounded = np.clip(probability, 1e-9, 1 - 1e-9)
    return np.log(bounded / (1 - bounded))


def softmax(scores: np.ndarray) -> np.ndarray:
    odds = np.exp(scores - scores.max(axis=1, keepdims=True))
    return odds / odds.sum(axis=1, keepdims=True)


def outputs(estimator: BaseEstimator, X: pd.DataFrame, target: Target) -> tuple[np.ndarray, np.ndarray]:
    """Any estimator's predictions, and the same on an unbounded scale.

    The predictions are the probability of AD, the MMSE within 0 to 30, or the stage's index. The scale is log-odds,
    the MMSE as predicted, or the expected index.
    """
    if target == "mmse":
        level = np.asarray(getattr(estimator, "predict_unbounded", estimator.predict)(X), dtype=float)
        return np.clip(level, 0, MAX_MMSE), level
    if hasattr(estimator, "predict_proba"):
        probabilities = np.asarray(estimator.predict_proba(X), dtype=float)
        classes = as_numbers(estimator.classes_, target)
        expected = probabilities @ classes
        return (expected, logit(expected)) if target == "ad" else (classes[probabilities.argmax(axis=1)], expected)
    if target == "ad" and hasattr(estimator, "decision_function"):
        level = np.asarray(estimator.decision_function(X), dtype=float)
        return sigmoid(level), level
    predicted = as_numbers(estimator.predict(X), target)
    return predicted, 2 * predicted - 1 if target == "ad" else predicted
