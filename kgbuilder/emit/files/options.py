"""What a user can choose about an export."""

from dataclasses import dataclass

from kgbuilder.errors import UsageError


@dataclass(frozen=True, slots=True, kw_only=True)
class ExportOptions:
    min_confidence: float = 0.0
    quotes: bool = True  # False leaves out the sources' sentences
    base_iri: str | None = None  # RDF only
    tem_docred_names: bool = False  # quadruples only

    def __post_init__(self) -> None:
        if not 0 <= self.min_confidence <= 1:
            raise UsageError(f"the minimum confidence must be from 0 to 1, not {self.min_confidence}")
