"""An import's outcomes, added up."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from drawings.intake import Outcome


@dataclass
class Summary:
    imported: int = 0
    duplicates: int = 0
    failed: list[dict[str, str]] = field(default_factory=list)
    drawings: list[int] = field(default_factory=list)

    def add(self, outcomes: Iterable[Outcome]) -> None:
        for outcome in outcomes:
            self.imported += outcome.status == "imported"
            self.duplicates += outcome.status == "duplicate"
            if outcome.drawing:
                self.drawings.append(outcome.drawing.pk)
            else:
                self.failed.append({"name": outcome.name, "reason": outcome.reason})
