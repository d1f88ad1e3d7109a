"""XGBoost on arrays, kept in its own JSON format."""

import json
from functools import cached_property
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator


class Trees(BaseEstimator):
    """Gradient-boosted trees.

    Parameters
    ----------
    rounds : int
    parameters : dict
        XGBoost's own.
    """

    def __init__(self, rounds: int, parameters: dict[str, Any]) -> None:
        self.rounds = rounds
        self.parameters = parameters

    def fit(self, values: np.ndarray, truth: np.ndarray) -> Self:
        import xgboost

        parameters = {"nthread": 1, "max_bin": 32, "verbosity": 0} | self.parameters
        data = xgboost.QuantileDMatrix(values, truth, max_bin=parameters["max_bin"], nthread=1)
        self._booster = xgboost.train(parameters, data, self.rounds)
        self.model_ = np.frombuffer(self._booster.save_raw("json"), dtype=np.uint8)
        return self

    def predict(self, values: np.ndarray) -> np.ndarray:
        return self._booster.inplace_predict(values).astype(float)

    def contributions(self, values: np.ndarray) -> np.ndarray:
        """What each column adds along each row's paths: rows by columns, or rows by classes by columns."""
        import xgboost

        data = xgboost.DMatrix(values, nthread=1)
        return self._booster.predict(data, pred_contribs=True, approx_contribs=True)[..., :-1].astype(float)

    @cached_property
    def _booster(self) -> Any:
        import xgboost

        return xgboost.Booster({"nthread": 1}, model_file=bytearray(self.model_))

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in super().__getstate__().items() if name != "_booster"}

    def check(self) -> None:
        """Refuse stored trees that point outside themselves, before native code follows them."""
        learner = json.loads(self.model_.tobytes())["learner"]
        shape, model = learner["learner_model_param"], learner["gradient_booster"]["model"]
        if not all(0 <= group < max(1, int(shape["num_class"])) for group in model["tree_info"]):
            raise ValueError("a tree belongs to no class")
        for tree in model["trees"]:
            left, right, features = (
                np.array(tree[name]) for name in ("left_children", "right_children", "split_indices")
            )
            check_tree(left, right, features, int(shape["num_feature"]))


def check_tree(left: np.ndarray, right: np.ndarray, features: np.ndarray, width: int) -> None:
    """Raise ValueError unless every branch leads to a later node and reads a column that exists."""
    nodes = np.flatnonzero(left != -1)
    children = np.stack([left[nodes], right[nodes]])
    inside = ((children > nodes) & (children < len(left))).all()
    if not (len(left) and inside and ((features[nodes] >= 0) & (features[nodes] < width)).all()):
        raise ValueError("a tree is malformed")
