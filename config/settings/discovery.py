"""Discovery runs."""
