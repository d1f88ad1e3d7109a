"""The table that `compare` prints."""

import pandas as pd

from cogspeech.cli.printing import print_frame, print_rows
from cogspeech.cohort import Cohort

HEADLINE = {"ad": "auc", "mmse": "mae", "stage": "f1"}


def print_comparison(cohort: Cohort, scores: pd.DataFrame) -> None:
    """A row for each recipe, best first: its headline metric with an interval, its gap to the best, and the rest."""
    first = scores.iloc[0]
    metric = HEADLINE[first["target"]]
    values = scores.pivot(index="recipe", columns="metric", values="value")
    others = [name for name in scores["metric"].unique() if name != metric]
    rows = [
        [
            f"{row.recipe}{' (control)' if row.is_control else ''}",
            f"{row.value:.3f} [{row.low:.3f}, {row.high:.3f}]",
            f"{row.difference:+.3f} [{row.difference_low:+.3f}, {row.difference_high:+.3f}]" if row.difference else "",
            *(f"{value:.3f}" if pd.notna(value) else "" for value in values.loc[row.recipe, others]),
        ]
        for row in scores[scores["metric"] == metric].sort_values("value", ascending=metric == "mae").itertuples()
    ]
    print("\n{run_id}: {target}, {n_visits} visits of {n_participants} participants\n".format(**first))
    print_rows(["recipe", f"{metric} [95% interval]", "difference to the best", *others], rows)
    details = cohort.sql(
        """SELECT kind, recipe, name, metric, value, low, high FROM evaluation_details
        WHERE run_id = ? AND metric = ? AND kind IN ('ablation', 'learning_curve')""",
        [first["run_id"], metric],
    )
    print()
    print_frame(details)
    print("Folds and subgroups are in the evaluation_details view.")
