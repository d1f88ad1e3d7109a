"""The estimators that recipes build."""
