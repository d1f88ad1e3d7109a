"""Settings, errors, records and downloaded resources."""
