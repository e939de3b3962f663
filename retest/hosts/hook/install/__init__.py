"""The hook in each host's settings: putting it there, and whether the host would run it."""
