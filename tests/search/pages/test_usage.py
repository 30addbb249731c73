import csv
import io
import re
from datetime import UTC, datetime

import pytest

from search.doors.spreadsheet import csv_response
from search.models import ApiKey, Budget, DailyUsage
from search.spend.standing import with_spent
from search.templatetags.figures import usd
from tests.search.pages.tab import Tab
from tests.search.support import Api


def cells(response):
    return list(csv.reader(io.StringIO(response.content.decode("utf-8-sig"), newline="")))


@pytest.fixture
def searched(environment, api, teammate, work, sim):
    """The owner: Tavily once. The teammate, in the work: Tavily fails, then Brave answers."""
    environment("tavily", "brave")
    api.search()
    sim.behave("tavily", fault="rejected", times=1)
    Api.signed_in(teammate).search(workId=str(work.pk))


def test_no_usage_has_its_own_message(user):
    assert "No calls in this period" in Tab.open(user, "/usage/").text


def test_usage_is_ones_own_a_managed_works_or_everyones(searched, user, admin, work):
    assert "Calls 1 Cost $0.008 Errors 0" in Tab.open(user, "/usage/").text
    assert "Calls 2 Cost $0.005 Errors 1" in Tab.open(user, f"/usage/?whose={work.pk}").text
    everyone = Tab.open(admin, "/usage/?whose=everyone").text
    assert "Calls 3 Cost $0.013 Errors 1" in everyone
    assert re.search(r"Tavily 2 1 0 \d+ ms \$0.008 Brave Search 1 0 0 \d+ ms \$0.005", everyone)


@pytest.mark.parametrize("path", ["/usage/", "/usage.csv"])
def test_a_member_sees_neither_the_works_usage_nor_everyones(teammate, work, path):
    assert [Tab.open(teammate, f"{path}?whose={whose}").status for whose in (work.pk, "everyone")] == [
        404,
        404,
    ]


def test_bars_are_stacked_to_scale_on_their_day(searched, admin):
    calls = Tab.open(admin, "/usage/?whose=everyone&days=7").response.context["charts"][0]
    assert calls.top == "3"
    assert [(shape.y, shape.height) for shape in calls.shapes] == [(66.67, 33.33), (0, 66.67)]
    assert all(600 / 7 < shape.x < 100 - shape.width for shape in calls.shapes)


def test_a_providers_name_stays_text_in_a_chart(searched, user):
    DailyUsage.objects.filter(provider="tavily").update(provider="<b>gone")
    assert "<title>&lt;b&gt;gone, " in Tab.open(user, "/usage/").html


def test_the_csv_has_a_row_for_each_day_and_provider(searched, user):
    header, row = cells(Tab.open(user, "/usage.csv").response)
    today = datetime.now(UTC).date().isoformat()
    expected = {"day": today, "provider": "tavily", "calls": "1", "errors": "0", "costUsd": "0.008"}
    assert expected.items() <= dict(zip(header, row, strict=True)).items()


def test_budgets_show_ones_own_spend_and_nobody_elses(searched, user, teammate):
    Budget.objects.create(scope="eachUser", limit_usd=2)
    Budget.objects.create(scope="user", user=user, limit_usd=3)
    assert "$0.008 of $3.00 this month" in Tab.open(user, "/usage/").text
    text = Tab.open(teammate, "/usage/").text
    assert "$0.005 of $2.00 this month" in text
    assert "$3.00" not in text


def test_a_list_of_budgets_shows_what_each_scope_has_spent(searched, user, teammate, work):
    caller = Api.with_key(user, work)
    caller.search("before the budgets")
    subjects = {"user": {"user": user}, "work": {"work": work}, "key": {"api_key": ApiKey.objects.get()}}
    for scope in Budget.Scope.values:
        Budget.objects.create(scope=scope, limit_usd=1, **subjects.get(scope, {}))

    def spent(user_id=None):
        return [budget.spent_usd for budget in with_spent(Budget.objects.all(), user_id)]

    assert spent() == [0.021, 0.016, 0.016, 0.013, 0.008]
    caller.search("under the budgets")
    assert spent() == [0.029, 0.024, 0.024, 0.021, 0.016]
    assert spent(teammate.pk)[1] == 0.005


@pytest.mark.parametrize("text", ["=1+1", "+1", "-1", "@SUM(A1)", " =1", "\t=1", "\r=1", "\n=1"])
def test_text_that_a_spreadsheet_would_run_stays_text(text):
    assert cells(csv_response("a.csv", ["text", "number"], [[text, -1]]))[1] == [f"'{text}", "-1"]


def test_ordinary_text_survives_a_csv():
    row = ['a, "b"; =c\r\nd', "größe"]
    assert cells(csv_response("a.csv", ["one", "two"], [row]))[1] == row


@pytest.mark.parametrize(
    ("amount", "shown"), [(0, "$0.00"), (0.5, "$0.50"), (0.000001, "$0.000001"), (1234.5, "$1,234.50")]
)
def test_money_keeps_the_fractions_of_a_cent(amount, shown):
    assert usd(amount) == shown
