from django.apps import AppConfig


class SearchConfig(AppConfig):
    name = "search"
    verbose_name = "Searchyard"

    def ready(self) -> None:
        from search import audit, checks, signals  # noqa: F401
