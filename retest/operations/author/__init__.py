"""Having the user's own agent write checks."""
