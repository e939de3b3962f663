"""Asking an agent for the checks of the lines that it wrote in this turn."""
