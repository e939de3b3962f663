"""Finding, parsing and editing instruction files."""
