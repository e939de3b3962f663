"""Each job is one call that takes plain values and returns one, so a worker process can make it.

`job.py` has what they share. Nothing here prints.
"""
