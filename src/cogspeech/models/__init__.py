"""Recipes and their evaluation: frames in, estimators out."""
