"""Discovery runs: from a work's prompt to a list of items with sources."""
