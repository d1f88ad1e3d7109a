"""Random forests and bagged trees, grown by scikit-learn and kept as plain arrays."""

from typing import Any, Self

import numpy as np
from sklearn import config_context
from sklearn.base import BaseEstimator
from sklearn.tree import DecisionTreeRegressor


class Forest(BaseEstimator):
    """The mean of randomised trees. One fit also answers for fewer trees and for any limit on their depth.

    Classes are learned as 0/1 targets, whose squared error splits as Gini impurity does.

    Parameters
    ----------
    levels : ndarray, optional
        The classes, if any. One extra vote is spread over them all, so that no log-odds are infinite.
    trees, leaf, seed : int
        `leaf` is the least number of rows in a leaf.
    per_split : "sqrt", int or float
        The columns tried at a split, as scikit-learn's ``max_features``.
    per_tree : int, optional
        The number of columns that a tree may use.
    share : float
        The rows drawn for a tree, with replacement if `bootstrap`.
    bootstrap : bool

    Attributes
    ----------
    importances_ : ndarray
        Each column's mean share of a tree's fall in impurity.
    """

    def __init__(
        self,
        levels: np.ndarray | None = None,
        trees: int = 100,
        seed: int = 0,
        leaf: int = 1,
        per_split: str | float = "sqrt",
        per_tree: int | None = None,
        share: float = 1.0,
        bootstrap: bool = True,
    ) -> None:
        self.levels = levels
        self.trees = trees
        self.seed = seed
        self.leaf = leaf
        self.per_split = per_split
        self.per_tree = per_tree
        self.share = share
        self.bootstrap = bootstrap

    def fit(self, values: Any, truth: np.ndarray) -> Self:
        """Learn from a complete array or, without `per_tree`, a float32 CSC matrix."""
        if isinstance(values, np.ndarray):
            values = np.asfortranarray(values, dtype=np.float32)
        count, width = values.shape
        targets = truth[:, None] if self.levels is None else truth[:, None] == self.levels
        if targets.shape[1] == 2:
            targets = targets[:, 1:]
        targets = np.ascontiguousarray(targets, dtype=float)
        random = np.random.RandomState(self.seed)  # shared by the trees, as seeding one costs more than a small tree
        grower = DecisionTreeRegressor(min_samples_leaf=self.leaf, max_features=self.per_split, random_state=random)
        drawn = max(1, round(self.share * count))
        self.importances_ = np.zeros(width)
        grown, read = [], []
        with config_context(skip_parameter_validation=True, assume_finite=True):
            for _ in range(self.trees):
                rows = random.randint(count, size=drawn) if self.bootstrap else random.permutation(count)[:drawn]
                columns = np.arange(width) if self.per_tree is None else random.permutation(width)[: self.per_tree]
                given = values if self.per_tree is None else values[:, columns]
                weights = np.bincount(rows, minlength=count).astype(float)
                tree = grower.fit(given, targets, sample_weight=weights, check_input=False).tree_
                self.importances_[columns] += tree.compute_feature_importances() / self.trees
                grown.append(tree)
                read.append(columns[np.maximum(tree.feature, 0)])
        sizes = [tree.node_count for tree in grown]
        self.roots_ = np.cumsum([0, *sizes[:-1]])
        children = np.hstack([[tree.children_left, tree.children_right] for tree in grown])
        self.children_ = np.where(children < 0, np.arange(sum(sizes)), children + np.repeat(self.roots_, sizes))
        self.column_ = np.concatenate(read)
        self.threshold_ = np.concatenate([tree.threshold for tree in grown])
        self.value_ = np.concatenate([tree.value[:, :, 0] for tree in grown])
        self.depth_ = max(tree.max_depth for tree in grown)
        return self

    def predict(self, values: np.ndarray, trees: int | None = None, depth: int | None = None) -> np.ndarray:
        """Each row's value, or its probability of each class, by the first `trees` cut off at `depth`."""
        values, rows = values.astype(np.float32), np.arange(len(values))[:, None]
        nodes = np.tile(self.roots_[:trees], (len(values), 1))
        for _ in range(min(depth or self.depth_, self.depth_, len(self.column_))):  # a leaf is its own child
            right = values[rows, self.column_[nodes]] > self.threshold_[nodes]
            nodes = self.children_[right.view(np.int8), nodes]
        mean = self.value_[nodes].mean(axis=1)
        if self.levels is None:
            return mean[:, 0]
        shares = np.column_stack([1 - mean, mean]) if len(self.levels) == 2 else mean
        return (shares * nodes.shape[1] + 1 / len(self.levels)) / (nodes.shape[1] + 1)
