"""What a recipe declares, and the frame that its estimator is given.

A dataset has one row per visit. Its columns are:

``participant_id``, ``visit_id``, ``visit_date``, ``visit_number``
    Who and when. The date is NaT in a cohort that has none; the number then gives the order. Never predictors.
``demographic__<feature>``, ``measures__<covariate>``
    Facts of the visit. A covariate is float where all its values are numbers, else text.
``<task>__<family>__<feature>``
    Stored features, as floats, NaN for NULL.
``<task>__utterances__text``, ``<task>__utterances__verbatim``
    For a recipe with the view ``utterances``: the participant's clean and verbatim speech, one utterance a line.
``earlier__mmse``, ``earlier__mmse_years``, ``earlier__diagnosis``, ``earlier__diagnosis_years``
    For a recipe with `history`: lists, oldest first, of the labels dated before the visit (never the one that may be
    its target) and of the years from each to the visit (visits apart, in a cohort with no dates); else None.
``<task>__sample__<fact>``
    What abstention rests on, never predictors: ``word_count`` (NaN with no transcript), ``has_audio``, ``language``,
    ``origin`` ("manual", a recogniser's name, or None), ``speech_s``, ``snr_db`` and ``clipped_share``.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal

if TYPE_CHECKING:
    from sklearn.base import BaseEstimator

Target = Literal["ad", "mmse", "stage"]
TARGETS: tuple[Target, ...] = ("ad", "mmse", "stage")
KEYS = ("participant_id", "visit_id", "visit_date", "visit_number")


@dataclass(frozen=True)
class Recipe:
    """A way to learn a target from registered feature views.

    Parameters
    ----------
    name, description : str
    targets : tuple of {"ad", "mmse", "stage"}
    views : tuple of str
        The families that it learns from, and ``utterances`` for the words themselves. ``--view`` replaces them.
    build : callable
        Gives an unfitted scikit-learn estimator for a target and a seed. Its X is the dataset, as a DataFrame; its y
        is 0 or 1 for ``ad``, the score for ``mmse`` and the stage's name for ``stage``.
    tasks : tuple of str, optional
        The tasks that it learns from; by default all that the cohort has.
    history : bool
        It uses the participant's earlier visits and labels.
    control : bool
        A baseline that recipes must beat.
    extra : str, optional
        The package extra that it needs.
    """

    name: str
    description: str
    targets: tuple[Target, ...]
    views: tuple[str, ...]
    build: Callable[[Target, int], BaseEstimator]
    tasks: tuple[str, ...] | None = None
    history: bool = False
    control: bool = False
    extra: str | None = None
