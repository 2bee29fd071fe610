"""Accuracy and speed on dates with known values, beside dateparser alone.

python -m benchmarks.dates wikiwars.jsonl

Each line has `text`, an EDTF `reference` or null, and the EDTF `value`. The parser was developed on the
first, third, fifth... line, and the rule for months with no year was changed after the errors on the others
had been seen. The values have no mark for "circa", so a `~` is not counted against a result.
"""

import argparse
import datetime
import json
import time
from collections.abc import Callable
from pathlib import Path

from dateparser.date import DateDataParser

from kgbuilder.normalize.times import Time, parse_time

Parser = Callable[[str, str | None], str | None]


def ours(text: str, reference: str | None) -> str | None:
    found = parse_time(text, reference)
    return found.edtf.replace("~", "") if found else None


def dateparser_alone(text: str, reference: str | None) -> str | None:
    """At its best: English only, given the reference, and cut to the precision that it reports."""
    day = Time.from_edtf(reference).date_from if reference else None
    settings = {"RELATIVE_BASE": datetime.datetime.combine(day, datetime.time())} if day else None
    found = DateDataParser(languages=["en"], settings=settings).get_date_data(text)
    if found.date_obj is None:
        return None
    return str(found.date_obj.date().isoformat()[: {"year": 4, "month": 7}.get(str(found.period), 10)])


def main() -> None:
    arguments = argparse.ArgumentParser(description=__doc__)
    arguments.add_argument("file", type=Path)
    lines = arguments.parse_args().file.read_text(encoding="utf-8").splitlines()
    rows = [json.loads(line) for line in lines if line.strip()]
    parsers: dict[str, Parser] = {"kgbuilder": ours, "dateparser": dateparser_alone}
    print(f"{'% right':12}{'dev':>8}{'held-out':>10}{'all':>8}{'dates/s':>10}")
    for name, parser in parsers.items():
        parser("1 May 1000", None)  # imports and tables are not timed
        started = time.process_time()
        right = [parser(row["text"], row["reference"]) == row["value"] for row in rows]
        rate = len(rows) / (time.process_time() - started)
        dev, held_out, both = (100 * sum(part) / len(part) for part in (right[::2], right[1::2], right))
        print(f"{name:12}{dev:8.1f}{held_out:10.1f}{both:8.1f}{rate:10.0f}")


if __name__ == "__main__":
    main()
