"""Checking rules as an agent starts, meets a guard or reads a file, and telling it the result."""
