"""Guards at run time: from a project's files, through the sieve and the matcher, to a refusal."""
