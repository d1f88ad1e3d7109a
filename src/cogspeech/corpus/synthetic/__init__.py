"""A synthetic cohort for the demo and the tests. It shows that the parts work together, and nothing about dementia."""

from cogspeech.corpus.synthetic.cohort import add_visits, write_cohort

__all__ = ["add_visits", "write_cohort"]
