"""The one matcher for guards, which the hook and `replay` share.

A tool call becomes an `Act`. The `sieve` rules out most guards with no parsing, and the `matcher`
decides the rest. The hook runs the first two at every call, so they import next to nothing.
"""
