"""Two models score each fact against each time, and only what both accept is kept."""

import hashlib
import json
from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path

import msgspec

from kgbuilder.extract.generative.asking import Reply, Unanswered
from kgbuilder.label.judges import Judge
from kgbuilder.label.temporal import Quadruple, Question

_ASKED_AT_ONCE = 32


class _Scores(msgspec.Struct):
    scores: list[float]


def verdict(reply: str, count: int, threshold: float) -> int | str:
    """The sentence that the reply accepts, or the reason why it accepts none."""
    try:
        scores = msgspec.json.decode(reply[reply.find("{") : reply.rfind("}") + 1], type=_Scores).scores
    except msgspec.DecodeError:
        return "no readable scores"
    if len(scores) != count:
        return "wrong number of scores"
    if not all(0 <= score <= 1 for score in scores):
        return "scores outside 0 to 1"
    if (highest := max(scores)) < threshold:
        return "under the threshold"
    return scores.index(highest) if scores.count(highest) == 1 else "several highest scores"


class Replies:
    """Kept in a file as they come, so that an interrupted run pays for none twice."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._known: dict[str, str] = {}
        for line in path.read_bytes().splitlines() if path.exists() else ():
            with suppress(ValueError):  # a line that an interruption cut off
                key, text = json.loads(line)
                self._known[key] = text

    def of(
        self, rank: int, judge: Judge, questions: Sequence[Question], progress: Callable[[int, int], None]
    ) -> list[str | Unanswered]:
        keys = [
            hashlib.sha256(json.dumps([rank, judge.name, each.text, each.sentences]).encode()).hexdigest()
            for each in questions
        ]
        waiting = [
            item for item in dict(zip(keys, questions, strict=True)).items() if item[0] not in self._known
        ]
        failed: dict[str, Unanswered] = {}
        scoring = None
        for start in range(0, len(waiting), _ASKED_AT_ONCE):
            scoring, batch = scoring or judge.open(), dict(waiting[start : start + _ASKED_AT_ONCE])
            for key, reply in zip(batch, scoring(list(batch.values())), strict=True):
                if isinstance(reply, Reply):
                    self._keep(key, reply.text)
                else:
                    failed[key] = reply
            progress(start + len(batch), len(waiting))
        return [failed.get(key) or self._known[key] for key in keys]

    def forget(self) -> None:
        self._path.unlink(missing_ok=True)

    def _keep(self, key: str, text: str) -> None:
        self._known[key] = text
        self._path.parent.mkdir(parents=True, exist_ok=True)
        with self._path.open("a", encoding="utf-8") as file:
            file.write("\n" + json.dumps([key, text]))


def judged(
    questions: Sequence[Question],
    judges: Sequence[Judge],
    replies: Replies,
    refused: Counter[str],
    progress: Callable[[str, int, int], None],
) -> list[Quadruple | Unanswered | None]:
    """One result a question. A later judge is asked only what the earlier one accepted."""
    results: list[Quadruple | Unanswered | None] = [None] * len(questions)
    open_ones = list(range(len(questions)))
    for rank, judge in enumerate(judges, 1):
        asked = [questions[number] for number in open_ones]
        texts = replies.of(rank, judge, asked, partial(progress, f"Judge {rank}"))
        for number, question, text in zip(open_ones, asked, texts, strict=True):
            if isinstance(text, Unanswered):
                results[number] = Unanswered(f"judge {rank} did not answer: {text.reason}")
                continue
            choice = verdict(text, len(question.sentences), judge.threshold)
            if isinstance(choice, int) and results[number] in (None, question.candidates[choice]):
                results[number] = question.candidates[choice]
            else:
                results[number] = None
                refused[f"judge {rank}: {'another time' if isinstance(choice, int) else choice}"] += 1
        open_ones = [number for number in open_ones if isinstance(results[number], Quadruple)]
    return results
