from dataclasses import dataclass

HEADER = "| Measure | Searchyard | Compared with | Ratio | Must reach | Goal |\n|---|---|---|---|---|---|"


@dataclass(frozen=True)
class Row:
    measure: str
    ours: str
    other: str = ""
    ratio: float | None = None
    must: float | None = None
    goal: float | None = None
    less_is_better: bool = False

    @property
    def falls_short(self):
        return self.must is not None and not self._reaches(self.must)

    def __str__(self):
        ratio = "" if self.ratio is None else f"{self.ratio:.2f}×"
        cells = self.measure, self.ours, self.other, ratio, self._verdict(self.must), self._verdict(self.goal)
        return f"| {' | '.join(cells)} |"

    def _reaches(self, mark):
        return self.ratio <= mark if self.less_is_better else self.ratio >= mark

    def _verdict(self, mark):
        return "" if mark is None else f"{mark:g}×: {'met' if self._reaches(mark) else 'missed'}"
