"""The base of our estimators: one class serves all three targets."""

from typing import Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator
from sklearn.utils import ClassifierTags, RegressorTags, Tags
from sklearn.utils.metaestimators import available_if
from sklearn.utils.validation import check_is_fitted

from cogspeech.models.recipe import Target
from cogspeech.models.targets import MAX_MMSE, as_labels, as_numbers, softmax


class Learner(BaseEstimator):
    """A scikit-learn regressor for ``mmse``, and a classifier for ``ad`` and ``stage``.

    A subclass writes `_fit` and `_predict`, and keeps what it learns in attributes that end in ``_``: arrays, plain
    values and other estimators, and never an id. ``columns_`` should name the columns that it reads.

    Parameters
    ----------
    target : {"ad", "mmse", "stage"}
    seed : int

    Attributes
    ----------
    levels_ : ndarray
        The classes in training, as ascending numbers.
    classes_ : ndarray
        The same, as labels.
    """

    def __init__(self, target: Target = "ad", seed: int = 0) -> None:
        self.target = target
        self.seed = seed

    def _fit(self, X: pd.DataFrame, truth: np.ndarray) -> None:
        """Learn from the target as numbers: 0 or 1, the MMSE, or the stage's index."""
        raise NotImplementedError

    def _predict(self, X: pd.DataFrame) -> np.ndarray:
        """Each row's MMSE, or its probability of each of ``levels_``."""
        raise NotImplementedError

    def fit(self, X: pd.DataFrame, y: np.ndarray) -> Self:
        truth = as_numbers(y, self.target)
        if self.target != "mmse":
            self.levels_ = np.unique(truth)
            self.classes_ = as_labels(self.levels_, self.target)
        self._fit(X, truth)
        return self

    def predict(self, X: pd.DataFrame) -> np.ndarray:
        check_is_fitted(self)
        predicted = self._predict(X)
        return np.clip(predicted, 0, MAX_MMSE) if self.target == "mmse" else self.classes_[predicted.argmax(axis=1)]

    @available_if(lambda self: self.target == "mmse")
    def predict_unbounded(self, X: pd.DataFrame) -> np.ndarray:
        """The MMSE before it is held to 0 to 30, which tells an exceptional visit from a merely good one."""
        check_is_fitted(self)
        return self._predict(X)

    @available_if(lambda self: self.target != "mmse")
    def predict_proba(self, X: pd.DataFrame) -> np.ndarray:
        check_is_fitted(self)
        return self._predict(X)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = tags.input_tags.allow_nan = True
        if self.target == "mmse":
            tags.estimator_type, tags.regressor_tags = "regressor", RegressorTags()
        else:
            tags.estimator_type, tags.classifier_tags = "classifier", ClassifierTags()
        return tags


def class_shares(truth: np.ndarray, levels: np.ndarray) -> np.ndarray:
    return (truth[:, None] == levels).mean(axis=0)


def ordered_probabilities(
    evidence: np.ndarray, precision: np.ndarray, levels: np.ndarray, shares: np.ndarray
) -> np.ndarray:
    """Class probabilities from a score that is normal around each class's centred level, times a slope.

    `evidence` is score * slope / variance and `precision` is slope ** 2 / variance, one of each for a row.
    """
    centred = levels - levels @ shares
    return softmax(np.log(shares) + np.outer(evidence, centred) - np.outer(precision, centred**2) / 2)
