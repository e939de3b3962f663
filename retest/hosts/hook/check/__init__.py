"""`hook check`: calling the installed command line as each host would."""
