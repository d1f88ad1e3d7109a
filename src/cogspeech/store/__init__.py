"""The only code that holds a DuckDB connection."""
