from collections import defaultdict

from providers.hosts import page_identity
from search.discovery.models import Page, Run

# Small, so that the top of one query's list counts for more than the foot of two.
_RANK_OFFSET = 5


def choose_pages(run: Run) -> None:
    """Keep the best of all results, by reciprocal rank, each URL once. Call it holding the run's lock."""
    if run.pages.exists():
        return
    first: dict[str, list[str]] = {}
    scores: dict[str, float] = defaultdict(float)
    for results in run.queries.values_list("results", flat=True):
        for rank, result in enumerate(results, 1):
            identity = page_identity(result[0])
            first.setdefault(identity, result)
            scores[identity] += 1 / (_RANK_OFFSET + rank)
    best = sorted(scores, key=scores.__getitem__, reverse=True)[: run.max_pages]
    Page.objects.bulk_create(
        Page(run=run, position=position, url=url, title=title, text=f"{title}\n{snippet}".strip())
        for position, (url, title, snippet) in enumerate(map(first.__getitem__, best), 1)
    )
    run.queries.update(results=[])
