"""`retest.toml`, read and edited."""
