"""Sweeping many repositories at once, on Dask.

The client (`run.py`) sends a visit (`visit.py`) for each repository to a worker (`task.py`), and
merges the records that come back. This module imports nothing, since only the client needs Dask.
"""
