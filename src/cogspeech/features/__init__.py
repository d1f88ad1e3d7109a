"""Feature families: a sample in, numbers out."""
