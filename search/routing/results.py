"""Hits made into a reply's results, and lists of results merged."""

from collections.abc import Iterable, Sequence

from msgspec.structs import replace

from providers import Hit
from providers.hosts import page_identity, path_of
from search.replies import Result

# The constant of reciprocal rank fusion: the larger, the less the very top of each list dominates.
_RANK_OFFSET = 60


def to_results(hits: Sequence[Hit], skipped: int) -> list[Result]:
    vendor_scored = all(hit.score is not None and hit.score <= 1 for hit in hits)
    results = []
    score = 1.0
    for position, hit in enumerate(hits, skipped + 1):
        score = min(score, float(hit.score or 0) if vendor_scored else round(_rank_score(position), 4))
        source = hit.host.removeprefix("www.")
        results.append(
            Result(
                title=hit.title,
                url=hit.url,
                snippet=hit.snippet,
                score=score,
                position=position,
                source=source,
                display_url=f"{source}/{path_of(hit.url)}".rstrip("/"),
                favicon_url=hit.favicon_url,
                published_date=hit.published,
                metadata=hit.metadata,
            )
        )
    return results


def fuse(lists: Iterable[tuple[str, Sequence[Result]]], label: str) -> list[Result]:
    """Merge named lists by reciprocal rank. Each result's `metadata[label]` names the lists that had it."""
    first: dict[str, Result] = {}
    scores: dict[str, float] = {}
    names: dict[str, list[str]] = {}
    count = 0
    for name, results in lists:
        count += 1
        for rank, result in enumerate(results, 1):
            identity = page_identity(result.url)
            first.setdefault(identity, result)
            scores[identity] = scores.get(identity, 0) + _rank_score(rank)
            names.setdefault(identity, []).append(name)
    return [
        replace(
            first[identity],
            position=position,
            score=round(scores[identity] / count, 4),
            metadata={**first[identity].metadata, label: names[identity]},
        )
        for position, identity in enumerate(sorted(scores, key=scores.__getitem__, reverse=True), 1)
    ]


def _rank_score(rank: int) -> float:
    return (_RANK_OFFSET + 1) / (_RANK_OFFSET + rank)
