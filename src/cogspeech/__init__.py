"""Feature store and batch scoring for longitudinal studies of speech and cognition."""
