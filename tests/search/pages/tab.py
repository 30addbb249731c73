"""A page as a browser without JavaScript holds it: its text, and forms that post back what they showed."""

import re
from html.parser import HTMLParser
from urllib.parse import urlencode

from django.db import connection
from django.test import Client
from django.test.utils import CaptureQueriesContext


class Tab(HTMLParser):
    def __init__(self, client, response):
        super().__init__()
        self.client, self.response = client, response
        self.status, self.path = response.status_code, response.request["PATH_INFO"]
        self.html = response.content.decode()
        self.tags, self._texts, self._forms, self._buttons = [], [], [], {}
        self._open, self._form = None, None
        self.feed(self.html)
        self.text = " ".join("".join(self._texts).split())

    @classmethod
    def open(cls, user, path, **defaults):
        client = Client(enforce_csrf_checks=True, **defaults)
        if user:
            client.force_login(user)
        return cls(client, client.get(path, follow=True))

    def go(self, path):
        return Tab(self.client, self.client.get(path, follow=True))

    def press(self, label, values=None):
        """Fill in the button's form and send it. True and False tick and untick."""
        form, button = self._buttons[label]
        form = form or next(form for form in self._forms if form["id"] == button["form"])
        assert set(values or ()) <= set(form["fields"]), "The form has no such field."
        data = form["fields"] | {name: _typed(value) for name, value in (values or {}).items()}
        if "name" in button:
            data[button["name"]] = [button.get("value", "")]
        body = re.sub("(%0D)?%0A", "%0D%0A", urlencode(data, doseq=True))
        kind = "application/x-www-form-urlencoded"
        response = self.client.post(form["action"] or self.path, body, kind)
        return self.go(response.url) if response.status_code == 302 else Tab(self.client, response)

    def can_press(self, label):
        return label in self._buttons

    def value(self, name):
        return next("".join(form["fields"][name]) for form in self._forms if name in form["fields"])

    def error(self, name):
        """What is printed beside a field."""
        return " ".join(self.response.context["form"].errors[name])

    def handle_starttag(self, tag, attributes):
        attributes = dict(attributes)
        self.tags.append((tag, attributes))
        self._texts.append(" " if tag in ("td", "th", "dd", "div") else "")
        if tag == "form":
            self._form = {"action": attributes.get("action"), "id": attributes.get("id"), "fields": {}}
            self._forms.append(self._form)
        elif tag == "button":
            self._open = tag, attributes
        elif attributes.get("type") == "submit":
            self._buttons[attributes["value"]] = self._form, attributes
        elif tag == "option" and self._open:
            values = self._form["fields"][self._open[1]["name"]]
            if "multiple" in self._open[1]:
                values += [attributes["value"]] if "selected" in attributes else []
            elif "selected" in attributes or not values:
                values[:] = [attributes["value"]]
        elif self._form and "name" in attributes and "disabled" not in attributes:
            values = self._form["fields"].setdefault(attributes["name"], [])
            if tag != "input":
                self._open = tag, attributes
            elif attributes.get("type") not in ("checkbox", "radio") or "checked" in attributes:
                values.append(attributes.get("value", "on" if "checked" in attributes else ""))

    def handle_data(self, text):
        self._texts.append(text)
        tag, attributes = self._open or (None, None)
        if tag == "button":
            self._buttons[attributes.get("aria-label", text.strip())] = self._form, attributes
        elif tag == "textarea":
            self._form["fields"][attributes["name"]] = [text.removeprefix("\n")]

    def handle_endtag(self, tag):
        if tag == "form":
            self._form = None
        elif self._open and tag == self._open[0]:
            self._open = None


def _typed(value):
    return value if isinstance(value, list) else [] if value is False else ["on" if value is True else value]


def count_queries(user, path):
    tab = Tab.open(user, path)
    with CaptureQueriesContext(connection) as queries:
        assert tab.go(path).status == 200
    return len(queries)
