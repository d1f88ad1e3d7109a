"""The estimator that follows a participant over time."""

import numpy as np
import pandas as pd

from cogspeech.models.columns import EARLIER_LAST, EARLIER_MEAN, matrix, parse, predictors
from cogspeech.models.estimators.stack import Stack
from cogspeech.models.parts.learner import Learner
from cogspeech.models.parts.linear import logistic, ridge, robust_ridge, with_intercept
from cogspeech.models.parts.scaling import Scaler
from cogspeech.models.parts.trees import Trees
from cogspeech.models.targets import sigmoid, softmax, stage_index

ROUNDS = 200
PENALTY = 10.0
EVEN_AT = 200  # with this many training visits, the trees get half of their greatest share of the prediction
TREE_SHARE = 0.6


class Trajectory(Learner):
    """A linear model and boosted trees, averaged, on a visit's history, covariates and speech.

    Speech enters as three default stacks: of this visit, of the earlier ones, and of the change between them. The
    MMSE is learned as a step from the participant's recent mean, with a loss that a sudden fall does not dominate.
    """

    def _fit(self, X: pd.DataFrame, truth: np.ndarray) -> None:
        columns = predictors(X)
        self.columns_ = np.array(columns)
        self.speech_ = np.array([name for name in columns if parse(name).task and not parse(name).earlier], dtype=str)
        self.facts_ = np.array([name for name in columns if not parse(name).task])
        self.centre_ = float(truth.mean())
        anchor = self._anchor(X)
        self.stacks_ = [Stack("mmse", self.seed) for _ in range(3 if len(self.speech_) else 0)]
        speech = [
            stack.fit_scores(self._speech(X, place), truth - anchor if place == 2 else truth)
            for place, stack in enumerate(self.stacks_)
        ]
        table = self._table(X, speech)
        self.scaler_ = Scaler().fit(table)
        design = self._design(X, table)
        parameters = {"seed": self.seed, "eta": 0.04, "max_depth": 4, "subsample": 0.7, "colsample_bytree": 0.6}
        if self.target == "ad":
            self.coef_ = logistic(design, truth, PENALTY / 4)
            self.trees_ = Trees(ROUNDS, parameters | {"objective": "binary:logistic"}).fit(table, truth)
        else:
            step = truth - anchor
            mmse = self.target == "mmse"
            self.coef_ = robust_ridge(design, step, PENALTY, bend=0.7) if mmse else ridge(design, step, PENALTY)
            loss = {"objective": "reg:absoluteerror" if mmse else "reg:squarederror", "min_child_weight": 8}
            self.trees_ = Trees(ROUNDS, parameters | loss).fit(table, step)
            self.variance_ = max(float(np.var(step - with_intercept(design) @ self.coef_)), 0.1)
        self.tree_share_ = TREE_SHARE * len(X) / (len(X) + EVEN_AT)

    def _predict(self, X: pd.DataFrame) -> np.ndarray:
        table = self._table(X, [stack.scores(self._speech(X, place)) for place, stack in enumerate(self.stacks_)])
        linear = with_intercept(self._design(X, table)) @ self.coef_
        if self.target == "ad":
            linear = sigmoid(linear)
        blended = linear + self.tree_share_ * (self.trees_.predict(table) - linear)
        if self.target == "ad":
            return np.column_stack([1 - blended, blended])
        level = self._anchor(X) + blended
        if self.target == "mmse":
            return level
        return softmax(-((level[:, None] - self.levels_) ** 2) / (2 * self.variance_))

    def _earlier_label(self, X: pd.DataFrame) -> np.ndarray:
        """The participant's recent labels on the scale of the target, or NaN."""
        mean = matrix(X, ["earlier__diagnosis_mean" if self.target == "ad" else "earlier__mmse_mean"])[:, 0]
        return stage_index(mean) if self.target == "stage" else mean

    def _anchor(self, X: pd.DataFrame) -> np.ndarray:
        return np.nan_to_num(self._earlier_label(X), nan=self.centre_)

    def _speech(self, X: pd.DataFrame, place: int) -> pd.DataFrame:
        """The input of one stack: the features now, before, or their difference."""
        values = matrix(X, np.char.add(EARLIER_MEAN, self.speech_) if place else self.speech_, np.float32)
        if place == 2:
            np.subtract(matrix(X, self.speech_, np.float32), values, out=values)
        frame = pd.DataFrame(values, columns=self.speech_, copy=False)
        frame["participant_id"] = X["participant_id"].to_numpy()
        return frame

    def _table(self, X: pd.DataFrame, speech: list[np.ndarray]) -> np.ndarray:
        """The facts and speech scores, and how far each covariate has moved from its past."""
        past = [name for name in self.facts_.tolist() if name.startswith((EARLIER_MEAN, EARLIER_LAST))]
        changes = matrix(X, [name.split("__", 2)[2] for name in past]) - matrix(X, past)
        return np.column_stack([matrix(X, self.facts_), changes, self._anchor(X), *speech])

    def _design(self, X: pd.DataFrame, table: np.ndarray) -> np.ndarray:
        """Z-scores, and the same again for visits with no earlier label, which must lean on other things."""
        scores = np.clip(self.scaler_.transform(table), -6, 6)
        first = np.isnan(self._earlier_label(X))[:, None]
        return np.column_stack([scores, first * scores, 3.0 * first])
