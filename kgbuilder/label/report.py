"""What one run of `label` did."""

from collections import Counter
from dataclasses import dataclass, field

from kgbuilder.records import Failure


@dataclass(slots=True)
class LabelReport:
    records: int = 0  # that were written
    drafted: int = 0  # documents
    drafted_facts: int = 0
    by_patterns: int = 0  # quadruples
    remaining: int = 0  # facts that no pattern dates, and that a judge can be asked about
    by_judges: int = 0
    undated_documents: int = 0  # left out, since they got no quadruple
    dropped: Counter[str] = field(default_factory=Counter)  # by a judge or an extractor's filter, by reason
    failures: list[Failure] = field(default_factory=list)
