"""Readers: files in, samples out."""
