"""Telling an agent, as it starts work, which rules have evidence of a lapse.

`firing`, `briefing` and `notes` run at every start, so they import next to nothing.
"""
