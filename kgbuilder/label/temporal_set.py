"""From DocRED records to Tem-DocRED's: the patterns, then the judges."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import islice

from kgbuilder.extract.generative.asking import Unanswered
from kgbuilder.label.judges import Judge
from kgbuilder.label.judging import Replies, judged
from kgbuilder.label.report import LabelReport
from kgbuilder.label.sources import Source
from kgbuilder.label.temporal import Quadruple, apply_patterns, temporal_record
from kgbuilder.read.docred import docred_document
from kgbuilder.records import Failure


def dated(
    sources: Sequence[Source],
    judges: Sequence[Judge],
    replies: Replies,
    report: LabelReport,
    progress: Callable[[str, int, int], None],
) -> list[Source]:
    """A document is left out if it gets no quadruple, or if a judge left a question on it unanswered."""
    staged = [([], []) if source.is_temporal else apply_patterns(source.record) for source in sources]
    questions = [question for _, own in staged for question in own]
    report.remaining = len(questions)
    answers = iter(judged(questions, judges, replies, report.dropped, progress))
    kept = []
    for source, (by_patterns, own) in zip(sources, staged, strict=True):
        results, document = list(islice(answers, len(own))), source.document
        by_judges = {result for result in results if isinstance(result, Quadruple)} - set(by_patterns)
        if source.is_temporal:
            kept.append(source)
        elif unanswered := next((result for result in results if isinstance(result, Unanswered)), None):
            report.failures.append(Failure(document.id, unanswered.reason, document.origin))
        elif by_patterns or by_judges:
            report.by_patterns += len(by_patterns)
            report.by_judges += len(by_judges)
            record = temporal_record(source.record, [*by_patterns, *by_judges])
            document = replace(document, imported=docred_document(record).imported)
            kept.append(replace(source, document=document, record=record))
        else:
            report.undated_documents += 1
    return kept
