"""Domain rules and failover, for everyone or for one work."""

from typing import Any

from django import forms
from django.http import QueryDict

from search import works
from search.doors.forms.base import BodyForm, DomainsField, track_changes
from search.models import Policy, Work


class RulesForm(BodyForm):
    allowedDomains = DomainsField(
        label="Allowed domains", help_text="One host a line; it covers its subdomains. Empty allows all."
    )
    blockedDomains = DomainsField(label="Blocked domains", help_text="One host a line. Blocking wins.")
    failover = forms.BooleanField(
        label="Fail over to other providers",
        required=False,
        help_text=Work._meta.get_field("failover").help_text,
    )

    def __init__(self, holder: Policy | Work, data: QueryDict | None, **initial: Any) -> None:
        rules = {
            "allowedDomains": holder.allowed_domains,
            "blockedDomains": holder.blocked_domains,
            "failover": holder.failover,
        }
        super().__init__(data, initial=rules | initial)
        track_changes(self)


class PolicyForm(RulesForm):
    def save(self) -> Policy:
        return works.change_policy(self.changes())


class WorkForm(RulesForm):
    name = forms.CharField(label="Name")
    field_order = ["name"]

    def __init__(self, work: Work, data: QueryDict | None, **initial: Any) -> None:
        super().__init__(work, data, name=work.name, **initial)
        self.work = work

    def save(self) -> Work:
        return works.change_work(self.work, self.changes())
