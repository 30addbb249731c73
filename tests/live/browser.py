"""Headless Chromium. A test module takes the fixture with `from tests.live.browser import page`."""

import shutil

import pytest
from playwright.sync_api import sync_playwright

from tests.server import ADMIN_PASSWORD

_OFFLINE = [
    "--disable-background-networking",
    "--disable-component-update",
    "--no-proxy-server",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
]


@pytest.fixture
def page():
    """Fails the test on a script error, a breach of the CSP, or a request to another host."""
    executable = shutil.which("chromium") or shutil.which("chromium-browser")
    if not executable:
        pytest.skip("No browser: install Chromium, so that `chromium` is on PATH, to run this test.")
    faults = []
    # One for each test: Django's ORM refuses to run while Playwright's event loop exists.
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=executable, args=_OFFLINE)
        page = browser.new_page()
        page.on("pageerror", lambda error: faults.append(error.message))
        page.on("console", lambda line: "Content Security Policy" in line.text and faults.append(line.text))
        page.on("request", lambda request: _is_local(request.url) or faults.append(request.url))
        yield page
        browser.close()
    assert not faults


def _is_local(url):
    return url.startswith(("http://127.0.0.1:", "data:", "blob:"))


def sign_in(page, server, username="admin", password=ADMIN_PASSWORD):
    page.context.clear_cookies()
    page.goto(f"{server.url}/accounts/login/")
    page.get_by_label("User name").fill(username)
    page.get_by_label("Password").fill(password)
    page.get_by_role("button", name="Sign in").click()
    page.get_by_role("button", name="Sign out").wait_for()
