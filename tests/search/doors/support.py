from datetime import UTC, datetime, timedelta

from tests.server import free_port


def days_ago(days):
    return datetime.now(UTC) - timedelta(days=days)


def aged_rows(*ages):
    """Rows for the simulator, each named for its age in days. None is undated."""
    return [
        {"url": f"https://example.com/{age}", "date": None if age is None else days_ago(age).isoformat()}
        for age in ages
    ]


def ages_in(reply):
    return [result["url"].rpartition("/")[2] for result in reply["results"]]


def urls_in(reply):
    return [result["url"] for result in reply["results"]]


def warned_of(reply):
    return {warning["option"] for warning in reply["warnings"]}


def loopback_only():
    """Variables that send any request for another host to a closed port on this one."""
    closed = f"http://127.0.0.1:{free_port()}"
    variables = {"HTTP_PROXY": closed, "HTTPS_PROXY": closed, "ALL_PROXY": closed, "NO_PROXY": "127.0.0.1"}
    return variables | {name.lower(): value for name, value in variables.items()}
