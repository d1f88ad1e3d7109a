"""Choosing features by their relation to the target."""

import numpy as np
import pandas as pd

from cogspeech.models.columns import by_family, matrix


def correlations(values: np.ndarray, truth: np.ndarray) -> np.ndarray:
    """Pearson's r of each complete column with the target; 0 where either is constant."""
    centred, target = values - values.mean(axis=0), truth - truth.mean()
    norms = np.sqrt(np.einsum("ij,ij->j", centred, centred) * (target @ target))
    return np.divide(target @ centred, norms, out=np.zeros(values.shape[1]), where=norms > 0)


def pearson_ranking(values: np.ndarray, truth: np.ndarray) -> np.ndarray:
    """Column numbers, most correlated first. For two classes or a score this is also the order of the F statistic."""
    return np.argsort(-np.abs(correlations(values, truth)), kind="stable")


def presence_tells(present: np.ndarray, truth: np.ndarray, people: int) -> bool:
    """Whether merely having an input gives the target away, as when only patients were given a task."""
    return bool(abs(correlations(present[:, None].astype(float), truth)[0]) > min(0.5, max(0.1, 2.5 / people**0.5)))


def evenly_present(X: pd.DataFrame, columns: list[str], truth: np.ndarray) -> list[str]:
    """Drop the speech families whose presence gives the target away. Trees would split on it, imputed or not."""
    people = X["participant_id"].nunique()
    return [
        column
        for (task, _), own in by_family(columns).items()
        if not task or not presence_tells(~np.isnan(matrix(X, own, np.float32)).all(axis=1), truth, people)
        for column in own
    ]
