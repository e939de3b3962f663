"""Running a check: in which sandbox, with what trust, and whether it is able to fail."""
