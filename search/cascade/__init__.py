"""Who may use which provider, with what settings: work → user → admin → environment → default."""
