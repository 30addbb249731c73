from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import requests

RAISED_LIMIT = {"SEARCHYARD_SEARCHES_PER_MINUTE": "100000"}


def at_once(work, items, width=None):
    items = list(items)
    with ThreadPoolExecutor(width or len(items)) as pool:
        return list(pool.map(work, items))


def queries(count, word="query"):
    return [f"{word} {number}" for number in range(count)]


def statuses(responses):
    return Counter(response.status_code for response in responses)


def search_until_down(server, word, token=None):
    """The replies that came before the server stopped answering."""
    replies = []
    for query in queries(2000, word):
        try:
            replies.append(server.search(query, token).json())
        except requests.RequestException:
            break
    return replies


def add_budget(server, limit_usd):
    budget = {"scope": "site", "period": "month", "limitUsd": limit_usd}
    server.request("POST", "/api/admin/budgets", budget, server.token()).raise_for_status()


def usage_total(server):
    return server.request("GET", "/api/admin/usage", token=server.token()).json()["total"]
