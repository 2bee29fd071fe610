"""How fast each format is read, in CPU time on one core, beside the peers that are installed.

    python -m benchmarks.reading [--documents 50000]

The peers are MarkItDown (`markitdown[pdf,docx]`) and LangChain's loaders (`langchain-community`, with
`pypdf`, `docx2txt` and `beautifulsoup4`). LangChain's neither join lines nor drop menus.
"""

import argparse
import csv
import json
import random
import tempfile
import textwrap
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path

import pyarrow
import pyarrow.parquet

from benchmarks.sample_files import docx_bytes, epub_bytes, html_bytes, pdf_bytes
from kgbuilder.read import read_documents
from kgbuilder.records import Document

FACTS_PER_DOCUMENT = 20
PARAGRAPHS_PER_FILE = 40
SYLLABLES = [
    "ar",
    "bel",
    "cor",
    "dan",
    "el",
    "fin",
    "gar",
    "hol",
    "is",
    "jor",
    "kel",
    "mir",
    "nor",
    "tal",
    "ven",
]

Read = Callable[[Path], object]


def name(rng: random.Random) -> str:
    return " ".join("".join(rng.choices(SYLLABLES, k=3)).title() for _ in range(2))


def life(rng: random.Random) -> tuple[str, list[dict[str, str]]]:
    person = name(rng)
    facts = [
        {
            "subject": person,
            "relation": "worked for",
            "object": name(rng),
            "from": str(rng.randrange(1800, 2020)),
        }
        for _ in range(FACTS_PER_DOCUMENT)
    ]
    return " ".join(f"{person} joined {fact['object']} in {fact['from']}." for fact in facts), facts


def write_records(folder: Path, documents: int) -> Iterator[tuple[str, list[Path]]]:
    rng = random.Random(1)
    lives = [life(rng) for _ in range(documents)]
    for label, keys in (("text", ["text"]), ("facts", ["facts"]), ("text and facts", ["text", "facts"])):
        path = folder / f"{label}.jsonl"
        with path.open("w") as file:
            for number, (text, facts) in enumerate(lives):
                parts = {"text": text, "facts": facts}
                print(json.dumps({"id": number} | {key: parts[key] for key in keys}), file=file)
        yield f"JSON Lines, {label}", [path]
    with (folder / "facts.csv").open("w", newline="") as file:
        table = csv.DictWriter(file, ["subject", "relation", "object", "from"])
        table.writeheader()
        table.writerows(fact for _, facts in lives for fact in facts)
    yield "CSV, facts", [folder / "facts.csv"]
    texts = pyarrow.table({"id": range(documents), "text": [text for text, _ in lives]})
    pyarrow.parquet.write_table(texts, folder / "text.parquet")
    yield "Parquet, text", [folder / "text.parquet"]


def write_files(folder: Path, count: int) -> Iterator[tuple[str, list[Path]]]:
    def wrapped(paragraphs: Sequence[str]) -> list[str]:
        return [line for paragraph in paragraphs for line in textwrap.wrap(paragraph, 90)]

    def pages(lines: Sequence[str]) -> list[Sequence[str]]:
        return [lines[start : start + 50] for start in range(0, len(lines), 50)]

    writers: dict[str, Callable[[Sequence[str]], bytes]] = {
        "txt": lambda paragraphs: "\n".join(wrapped(paragraphs)).encode(),
        "md": lambda paragraphs: "\n\n".join(paragraphs).encode(),
        "html": html_bytes,
        "pdf": lambda paragraphs: pdf_bytes(pages(wrapped(paragraphs))),
        "docx": docx_bytes,
        "epub": lambda paragraphs: epub_bytes([f"<p>{paragraph}</p>" for paragraph in paragraphs]),
    }
    rng = random.Random(2)
    texts = [[life(rng)[0] for _ in range(PARAGRAPHS_PER_FILE)] for _ in range(count)]
    for extension, write in writers.items():
        paths = [folder / f"{number}.{extension}" for number in range(count)]
        for path, paragraphs in zip(paths, texts, strict=True):
            path.write_bytes(write(paragraphs))
        yield extension, paths


def peers(label: str) -> Iterator[tuple[str, Read]]:
    if label in ("html", "pdf", "docx", "epub"):
        with suppress(ImportError):
            from markitdown import MarkItDown

            yield "MarkItDown", MarkItDown().convert_local
    loaders = {"html": "BSHTMLLoader", "pdf": "PyPDFLoader", "docx": "Docx2txtLoader"}
    if label in loaders:
        with suppress(ImportError):
            from langchain_community import document_loaders

            loader = getattr(document_loaders, loaders[label])
            yield "LangChain", lambda path: loader(str(path)).load()


def count(path: Path) -> tuple[int, int]:
    documents = facts = 0
    for item in read_documents(path):
        if not isinstance(item, Document):
            raise SystemExit(f"{item.id}: {item.reason}")
        documents += 1
        facts += len(item.imported.statements) if item.imported else 0
    return documents, facts


def timed(read: Read, paths: Sequence[Path]) -> tuple[float, list[object]]:
    if len(paths) > 1:
        read(paths[0])  # loads the format's library
    start = time.process_time()
    results = [read(path) for path in paths]
    return time.process_time() - start, results


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--documents", type=int, default=50_000, help="records; a file for each 500 of them")
    documents = parser.parse_args().documents
    print(f"{'input':28}{'documents':>10}{'facts':>11}{'seconds':>9}  peers' seconds")
    with tempfile.TemporaryDirectory() as folder:
        for inputs in (
            write_records(Path(folder), documents),
            write_files(Path(folder), max(2, documents // 500)),
        ):
            for label, paths in inputs:
                seconds, counts = timed(count, paths)
                read, facts = map(sum, zip(*counts, strict=True))
                others = ", ".join(f"{peer} {timed(load, paths)[0]:.2f}" for peer, load in peers(label))
                print(f"{label:28}{read:>10,}{facts:>11,}{seconds:>9.2f}  {others}", flush=True)


if __name__ == "__main__":
    main()
