"""One view of a project: its files, history, tasks, manifests and symbols."""
