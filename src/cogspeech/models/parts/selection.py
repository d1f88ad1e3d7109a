"""Choosing features by their relation to the target."""

import numpy as np


def correlations(values: np.ndarray, truth: np.ndarray) -> np.ndarray:
    """Pearson's r of each complete column with the target; 0 where either is constant."""
    centred, target = values - values.mean(axis=0), truth - truth.mean()
    norms = np.sqrt(np.einsum("ij,ij->j", centred, centred) * (target @ target))
    return np.divide(target @ centred, norms, out=np.zeros(values.shape[1]), where=norms > 0)


def pearson_ranking(values: np.ndarray, truth: np.ndarray) -> np.ndarray:
    """Column numbers, most correlated first. For two classes or a score this is also the order of the F statistic."""
    return np.argsort(-np.abs(correlations(values, truth)), kind="stable")
