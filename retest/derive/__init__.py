"""Text in, probes out: the claims on any line, the checks that recipes give rules, and advice."""
