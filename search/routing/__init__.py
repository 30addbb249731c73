"""Whom to ask, and when: attempts, pacing, resting, paging, the cache and the strategies."""
