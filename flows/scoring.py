"""The flow that scores visits."""

from prefect import flow

from cogspeech.flows.context import in_session, step
from cogspeech.steps.score import score


@flow(name="scoring")
def scoring_flow(workspace: str, computed: bool = False) -> None:
    """Score the visits that are new or changed. `computed` says that the features flow has just run."""
    in_session(workspace, "score", lambda session: step("score", lambda: score(session, computed=computed), retries=2))
