import pytest

from search.models import Budget
from tests.search.support import Api


@pytest.fixture
def caller(user, environment):
    """An API key's holder, whose only provider is Linkup: it searches, extracts, and is not Tavily."""
    environment("linkup")
    return Api.with_key(user)


@pytest.fixture
def spent_budget():
    return Budget.objects.create(scope="site", period="day", limit_usd=0)
