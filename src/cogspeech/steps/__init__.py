"""The use cases behind Cohort, the command line and the flows."""
