"""The main journeys, in a real browser against a real server."""

# ruff: noqa: F811
from playwright.sync_api import expect

from tests.live.browser import page, sign_in  # noqa: F401

ADMINS_KEY, OWN_KEY, WORKS_KEY = "sim-the-admins-key", "sim-the-users-own-key", "sim-the-works-key"


def click(page, name, role="button"):
    page.get_by_role(role, name=name, exact=True).click()


def search(page, query):
    """By keyboard. Returns who answered."""
    page.get_by_label("Query").fill(query)
    page.keyboard.press("Enter")
    expect(page.locator(".results > li")).to_have_count(10)
    return page.locator("#answered-by").inner_text()


def test_an_admin_adds_a_key_and_a_user_searches_on_it_overrides_it_and_goes_back(page, serve, sim):
    server = serve()
    server.add_user("reader")
    sign_in(page, server)
    click(page, "Add a provider's key for everyone", "link")
    click(page, "Brave Search", "link")
    page.get_by_label("API key:").fill(ADMINS_KEY)
    click(page, "Test connection")
    expect(page.get_by_text("Brave Search answered.")).to_be_visible()
    assert ADMINS_KEY not in page.content()

    def change_brave(edit):
        click(page, "Settings", "link")
        click(page, "Brave Search", "link")
        edit()
        click(page, "Save")
        expect(page.get_by_role("status")).to_have_text("Brave Search is saved.")
        click(page, "Search", "link")

    sign_in(page, server, "reader")
    assert search(page, "on the admin's key") == "Brave Search"
    change_brave(lambda: page.get_by_label("API key", exact=True).fill(OWN_KEY))
    search(page, "on my own key")
    change_brave(lambda: page.get_by_label("Remove the saved API key").check())
    search(page, "on the admin's key again")
    assert [call.key for call in sim.calls("brave")] == [ADMINS_KEY, ADMINS_KEY, OWN_KEY, ADMINS_KEY]


def test_a_manager_sets_a_works_provider_and_a_member_searches_with_it_without_javascript(page, serve, sim):
    server = serve("tavily")
    server.add_user("manager")
    server.add_user("member")
    page = page.context.browser.new_page(java_script_enabled=False)
    sign_in(page, server, "manager")
    click(page, "Works", "link")
    page.get_by_label("Name").fill("Atlas")
    click(page, "Create work")
    page.get_by_label("User name").fill("member")
    click(page, "Add member")
    click(page, "Exa.ai", "link")
    page.get_by_label("API key", exact=True).fill(WORKS_KEY)
    page.get_by_label("Make default").check()
    click(page, "Save")
    expect(page.get_by_text("Exa.ai is active.")).to_be_visible()

    sign_in(page, server, "member")
    assert search(page, "outside the work") == "Tavily"
    click(page, "Works", "link")
    click(page, "Atlas", "link")
    expect(page.get_by_label("Allowed domains")).to_be_disabled()
    click(page, "Search in this work", "link")
    assert search(page, "inside the work") == "Exa.ai"
    assert [call.key for call in sim.calls("exa")] == [WORKS_KEY]


def test_pages_fit_a_phone_and_the_admins_widgets_run_under_the_csp(page, serve):
    server = serve("tavily", "brave", PLUGIN_EXA_ENABLED="true")
    work = server.request("POST", "/api/works", {"name": "W" * 200}, server.token()).json()["id"]
    page.set_viewport_size({"width": 360, "height": 700})
    sign_in(page, server)
    search(page, "compost bins")
    for path in ("", "/settings/", "/settings/providers/exa/", "/works/", f"/works/{work}/", "/usage/"):
        assert not path or page.goto(server.url + path).ok
        assert page.locator("html").evaluate("page => page.scrollWidth") == 360, path
    page.goto(f"{server.url}/settings/")
    assert page.locator("#providers .scroll").evaluate("box => box.scrollWidth - box.clientWidth") == 0

    page.goto(f"{server.url}/admin/search/budget/add/")
    page.locator(".field-user .select2-selection").click()
    expect(page.get_by_role("option", name="admin")).to_be_visible()
    assert page.goto(f"{server.url}/admin/auth/user/1/change/").ok
