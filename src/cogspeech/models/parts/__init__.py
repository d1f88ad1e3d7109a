"""Parts that estimators share. All of them learn from the rows that they are given, and from nothing else."""
