import pytest
from hypothesis import given
from hypothesis import strategies as st

from search.domains import DomainFilter, parse_domain

hosts = st.lists(st.sampled_from(["a", "b", "ab", "uk"]), min_size=1, max_size=3).map(".".join)
lists = st.lists(st.tuples(st.lists(hosts, max_size=4), st.lists(hosts, max_size=2)), max_size=3)


def under(host, domains):
    return any(host == domain or host.endswith("." + domain) for domain in domains)


@pytest.mark.parametrize(
    ("typed", "host"),
    [
        ("https://WWW.Example.com/", "example.com"),
        (" *.example.com\r\n", "example.com"),
        ("example.com.", "example.com"),
        (".edu", "edu"),
        ("faß.de", "xn--fa-hia.de"),
        ("www.com", "www.com"),
        *(
            (bad, None)
            for bad in ["", "*", "a b.com", "a.com/x", "a.com:80", "u@a.com", "-a.com", "a..b", "7"]
        ),
    ],
)
def test_domains_are_read_as_people_paste_them(typed, host):
    assert parse_domain(typed) == host


@given(st.text() | st.from_regex(r"[a-zß.*:/ &=\-]{1,20}", fullmatch=True))
def test_a_parsed_domain_is_stable_and_can_hold_no_operator_or_parameter(text):
    if host := parse_domain(text):
        assert set(host) <= set("abcdefghijklmnopqrstuvwxyz0123456789.-_")
        assert parse_domain(host) == host


@given(lists, hosts)
def test_a_filter_agrees_with_the_plain_rule_and_its_vendor_lists_hide_nothing(levels, host):
    domains = DomainFilter()
    for allowed, blocked in levels:
        domains = domains.narrowed(allowed, blocked)
    permitted = all(
        (not allowed or under(host, allowed)) and not under(host, blocked) for allowed, blocked in levels
    )
    assert domains.permits(host) == permitted
    if permitted:
        assert not domains.permits_nothing
        assert not domains.allowed or under(host, domains.to_include)
        assert not under(host, domains.to_exclude)
    assert all(map(domains.permits, domains.to_include))
