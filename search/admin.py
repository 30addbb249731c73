from search.doors.admin import accounts, audit, budgets, providers, usage, works  # noqa: F401
