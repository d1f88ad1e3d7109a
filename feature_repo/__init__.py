"""Feast entities, views and services, derived from the store."""
