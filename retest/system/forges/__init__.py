"""Asking GitHub and GitLab about issues. Nothing else in retest speaks to them."""
