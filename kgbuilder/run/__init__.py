"""Where extraction runs: in this process, or on Ray actors."""

from kgbuilder.run.dispatch import CRASHED, Extracted, Result, Work, extract_all
from kgbuilder.run.placement import Placement

__all__ = ["CRASHED", "Extracted", "Placement", "Result", "Work", "extract_all"]
