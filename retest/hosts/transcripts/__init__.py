"""The one reader of Claude Code's and Codex's transcripts.

`reading.events_in` streams a file as `events`. `turn.text_of_turn` reads only its end, for the
hook, so these modules import little. Both vendors call their format unstable: what is not
understood becomes an `UnreadLine`, and never an error.
"""
