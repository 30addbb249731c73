"""A run and all that it has finished, so that any worker can carry on from these rows alone."""

import uuid

from django.conf import settings
from django.db import models

from search.models import Work


class Run(models.Model):
    class State(models.TextChoices):
        QUEUED = "queued"
        RUNNING = "running"
        DONE = "done"
        FAILED = "failed"
        CANCELLED = "cancelled"

    class Step(models.TextChoices):
        QUERIES = "queries", "Query generation"
        SEARCH = "search", "Web search"
        CONTENT = "content", "Content retrieval"
        ITEMS = "items", "Item extraction"

    GOING = (State.QUEUED, State.RUNNING)

    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)
    work = models.ForeignKey(Work, models.CASCADE, related_name="runs")
    starter = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="runs")
    # No foreign key: once the key is revoked, the run must still know that it had one.
    key_id = models.UUIDField(null=True)
    prompt = models.TextField(blank=True)
    options = models.JSONField(default=dict)  # For each search, in the API's form
    max_queries = models.PositiveIntegerField()
    max_pages = models.PositiveIntegerField()

    state = models.CharField(max_length=10, choices=State, default=State.QUEUED)
    step = models.CharField(max_length=10, choices=Step, default=Step.QUERIES)
    reason = models.TextField(blank=True)
    cost_usd = models.FloatField(default=0)
    created_at = models.DateTimeField(auto_now_add=True)
    finished_at = models.DateTimeField(null=True)
    has_text = models.BooleanField(default=True)

    # The one task that may write to this run, and when it is given up for dead.
    task_id = models.UUIDField(null=True)
    lease_until = models.DateTimeField(null=True)

    class Meta:
        ordering = ["-created_at"]
        indexes = [
            models.Index(fields=["state"]),
            models.Index(fields=["work", "-created_at"]),
            models.Index(fields=["has_text", "finished_at"]),
        ]

    def __str__(self) -> str:
        return f"Run {str(self.pk)[:8]}"

    @property
    def is_going(self) -> bool:
        return self.state in self.GOING

    def warn(self, code: str, message: str) -> None:
        self.warnings.get_or_create(code=code, message=message)


class Query(models.Model):
    class State(models.TextChoices):
        WAITING = "waiting"
        DONE = "done"
        FAILED = "failed"

    run = models.ForeignKey(Run, models.CASCADE, related_name="queries")
    text = models.TextField()
    state = models.CharField(max_length=10, choices=State, default=State.WAITING)
    result_count = models.PositiveIntegerField(default=0)
    results = models.JSONField(default=list)  # [url, title, snippet] each, until the pages are chosen

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return f"Query {self.pk}"


class Page(models.Model):
    class Content(models.TextChoices):
        WAITING = "waiting"
        EXTRACTED = "extracted"
        SNIPPET = "snippet"

    run = models.ForeignKey(Run, models.CASCADE, related_name="pages")
    position = models.PositiveIntegerField()
    url = models.TextField()
    title = models.TextField()
    content = models.CharField(max_length=10, choices=Content, default=Content.WAITING)
    truncated = models.BooleanField(default=False)
    read_up_to = models.PositiveIntegerField(default=0)  # In characters of `text`
    is_read = models.BooleanField(default=False)
    findings = models.JSONField(null=True)  # [name, description, url] each; null until the model has answered
    text = models.TextField()  # Last, so that SQLite reads the other columns without passing over it

    class Meta:
        ordering = ["position"]
        constraints = [models.UniqueConstraint(fields=["run", "position"], name="one_page_per_position")]

    def __str__(self) -> str:
        return f"Page {self.position}"


class RunWarning(models.Model):
    run = models.ForeignKey(Run, models.CASCADE, related_name="warnings")
    code = models.CharField(max_length=40)
    message = models.TextField()

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return self.code


class ModelCalls(models.Model):
    """Kept apart from runs, so that deleting a work gives no calls back."""

    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="+")
    day = models.DateField()
    count = models.PositiveIntegerField(default=0)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["user", "day"], name="one_count_per_user_and_day")]

    def __str__(self) -> str:
        return f"{self.count} on {self.day}"
