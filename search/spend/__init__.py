"""Usage and budgets. Spend lives in the database alone."""
