"""Time words to EDTF, at the precision that they give. Nothing comes from today's clock."""

from kgbuilder.normalize.times.document import DocumentTimes
from kgbuilder.normalize.times.parsing import names_time, parse_time
from kgbuilder.normalize.times.values import Date, Time

__all__ = ["Date", "DocumentTimes", "Time", "names_time", "parse_time"]
