"""Every benchmark of speed in turn, each with its peers.

python -m benchmarks [--quick] [--texts PATH] [NAME...]
"""

import argparse
import subprocess
import sys
import time
from pathlib import Path

from benchmarks.interfaces import SAMPLE
from benchmarks.memory import peak_of_children

# The options of each: always, and in a quick run.
BENCHMARKS = {
    "interfaces": ("--neo4j --texts TEXTS", "--documents 100 1000"),
    "extraction": ("TEXTS", "--documents 12"),
    "generative": ("speed TEXTS", "--documents 12"),
    "scaling": ("--corpus TEXTS", "--documents 12 --replayed 100 --skip-large"),
    "reading": ("", "--documents 2000"),
    "fusion": ("", "--documents 2000"),
    "alignment": ("", "--names 2000"),
    "neo4j_sync": ("", "--documents 2000"),
    "queries": ("--neo4j", "--documents 2000"),
    "service": ("", "--documents 2000 --seconds 5"),
    "rdf": ("", "--documents 2000 --peer-documents 200"),
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help=f"some of: {', '.join(BENCHMARKS)}")
    parser.add_argument("--quick", action="store_true", help="on small inputs")
    parser.add_argument("--texts", type=Path, default=SAMPLE, help="English texts to extract")
    options = parser.parse_args()
    if unknown := set(options.names) - set(BENCHMARKS):
        parser.error(f"no such benchmark: {', '.join(sorted(unknown))}")

    failed = []
    for name in options.names or BENCHMARKS:
        always, quick = BENCHMARKS[name]
        words = f"{always} {quick if options.quick else ''}".split()
        arguments = ["-m", f"benchmarks.{name}", *(str(options.texts) if w == "TEXTS" else w for w in words)]
        print("\n$ python", *arguments, flush=True)
        started = time.monotonic()
        with peak_of_children(every=2) as peak:
            if subprocess.run([sys.executable, *arguments]).returncode:
                failed.append(name)
        print(f"{time.monotonic() - started:.0f} s, and at most {peak.mebibytes:,.0f} MiB with the peers")
    sys.exit(f"Failed: {', '.join(failed)}" if failed else 0)


if __name__ == "__main__":
    main()
