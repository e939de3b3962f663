"""The hook: it guards rules, tells an agent of lapses, and asks for checks on the lines it writes.

`firing` reads a payload through one of the `adapters`, and `handlers` hands each event to `guards`,
`evidence` and `new_lines`. `install` and `check` are the commands of those names.

An agent waits for it at every call. So `firing`, and all that it imports at the top of a file,
must import next to nothing; a module that reads the project is imported where it is needed.
"""
