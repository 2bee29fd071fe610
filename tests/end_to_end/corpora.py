import json
from pathlib import Path

from kgbuilder import Graph


def write_texts(folder, **texts):
    Path(folder).mkdir(exist_ok=True)
    for name, text in texts.items():
        Path(folder, f"{name}.txt").write_text(text)
    return folder


def write_records(path, *records):
    Path(path).write_text("".join(f"{json.dumps(record)}\n" for record in records))
    return path


def stating(id, *facts):
    keys = ("subject", "relation", "object", "at")
    return {"id": id, "facts": [dict(zip(keys, fact, strict=False)) for fact in facts]}


def exported(graph="kg"):
    file = Path(f"{graph}.export.jsonl")
    Graph(graph).export(file)
    return file.read_bytes()


def cited(graph="kg"):
    """For each fact, as its subject's name, the documents that state it."""
    rows = [json.loads(line) for line in exported(graph).splitlines()]
    names = {row["id"]: row["name"] for row in rows if row["kind"] == "entity"}
    facts = (row for row in rows if row["kind"] == "fact")
    return {names[fact["subject"]]: [piece["document"] for piece in fact["evidence"]] for fact in facts}
