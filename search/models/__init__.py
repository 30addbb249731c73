from search.models.budgets import Budget, BudgetSpend
from search.models.configs import (
    CONFIG_MODELS,
    AdminProviderConfig,
    ProviderConfig,
    UserProviderConfig,
    WorkProviderConfig,
)
from search.models.keys import ApiKey
from search.models.usage import DailyUsage, SiteUsage, UsageRecord
from search.models.works import Membership, Policy, Work

__all__ = [
    "CONFIG_MODELS",
    "AdminProviderConfig",
    "ApiKey",
    "Budget",
    "BudgetSpend",
    "DailyUsage",
    "Membership",
    "Policy",
    "ProviderConfig",
    "SiteUsage",
    "UsageRecord",
    "UserProviderConfig",
    "Work",
    "WorkProviderConfig",
]
