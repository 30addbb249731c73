"""Fills an empty database with a large site's worth of rows. Call `seed` once Django is set up."""

import random
from collections import defaultdict
from datetime import UTC, datetime, timedelta
from itertools import islice

from django.contrib.auth.models import User
from django.db import connection, transaction

from providers.registry import registry
from search.memory import announce_change
from search.models import ApiKey, Budget, DailyUsage, Membership, UsageRecord, UserProviderConfig, Work

DAYS = 90
_COLUMNS = "user_id work_id api_key_id provider credential cost_micros duration_ms"
_FAILURES = [("timeout", None), ("rate_limited", 429), ("unavailable", 503)]


@transaction.atomic
def seed(users, works, records):
    """Each user gets an API key and, in turn, a work. `user0` is the busiest, and manages `Work 0`."""
    people = User.objects.bulk_create(User(username=f"user{n}", password="!") for n in range(users))
    projects = Work.objects.bulk_create(Work(name=f"Work {n}") for n in range(works))
    memberships = Membership.objects.bulk_create(
        Membership(user=user, work=projects[n % works], role="manager" if n < works else "member")
        for n, user in enumerate(people if works else [])
    )
    keys = ApiKey.objects.bulk_create(
        ApiKey(user=user, name="Seeded", prefix=f"sy_{user.pk:06x}", digest=f"seeded-{user.pk}")
        for user in people
    )
    UserProviderConfig.objects.bulk_create(
        UserProviderConfig(user=user, provider="brave", settings={"maxResults": 5}) for user in people[::10]
    )
    Budget.objects.bulk_create(Budget(scope="work", work=work, limit_usd=500) for work in projects)
    work_of = {membership.user_id: membership.work_id.hex for membership in memberships}
    _add_usage([(key.user_id, work_of.get(key.user_id), key.pk.hex) for key in keys], records)
    announce_change()


def _add_usage(payers, records):
    chance, now = random.Random(0), datetime.now(UTC)
    prices = [(id, round(provider.list_price * 1e6)) for id, provider in registry().items()]
    totals = defaultdict(lambda: [0] * 5)

    def calls():
        for number in range(records):
            at = now - timedelta(DAYS * (1 - number / records))
            # A few users and a few providers make most of the calls.
            payer = payers[int(len(payers) * chance.random() ** 3)]
            provider, price = prices[int(len(prices) * chance.random() ** 6)]
            failed = chance.random() < 0.03
            outcome, status = chance.choice(_FAILURES) if failed else ("ok", 200)
            account, figures = (
                (*payer, provider, "admin"),
                (0 if failed else price, chance.randint(200, 1200)),
            )
            day = totals[at.date().isoformat(), account]
            for column, amount in enumerate((*figures, 1, failed)):
                day[column] += amount
            yield *account, *figures, connection.ops.adapt_datetimefield_value(at), "search", outcome, status

    _insert(UsageRecord, "created_at kind outcome http_status", calls())
    days = (
        (*account, *figures, day, ":".join(map(str, (day, *account))))
        for (day, account), figures in totals.items()
    )
    _insert(DailyUsage, "calls errors cache_hits day identity", days)


def _insert(model, own_columns, rows):
    """Plain SQL, because building a million model instances takes minutes."""
    columns = f"{_COLUMNS} {own_columns}".split()
    values = ", ".join(["%s"] * len(columns))
    sql = f"INSERT INTO {model._meta.db_table} ({', '.join(columns)}) VALUES ({values})"
    with connection.cursor() as cursor:
        while batch := list(islice(rows, 10_000)):
            cursor.executemany(sql, batch)
