"""The hook: it tells an agent of lapses as it starts, and asks for checks on the lines it writes.

An agent waits for it at every turn. So `firing`, and all that it imports at the top of a file,
must import next to nothing; a module that reads the project is imported where it is needed.
"""
