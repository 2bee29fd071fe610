"""CARME's context: for each pair, the few other sentences of its corpus that best help to read it."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache
from typing import Any

import numpy as np

from kgbuilder.errors import KgbuilderError
from kgbuilder.normalize.similarity import ENGLISH_MODEL, embed
from kgbuilder.pairs import Pair

RERANKER = "cross-encoder/ms-marco-MiniLM-L6-v2"

_SHORTLIST = 2  # times top k: how many of Sentence-BERT's best the cross-encoder reads
_RERANKED_TOKENS = 128  # of the two sentences together
_LEAST_LIKENESS = 0.2  # TF-IDF cosine; below it a neighbour shares only a chance word
# These two keep the work linear in the corpus.
_LARGEST_BAG = 200  # a larger one is taken in parts
_COMMONEST_WORD = 200  # sentences; a word that more have finds no neighbours
_ROWS_AT_ONCE = 1024


def with_context(pairs: Sequence[Pair], top_k: int) -> list[Pair]:
    """It is given no labels, so none can reach the context."""
    edges: dict[tuple[str, str], dict[str, Pair]] = defaultdict(dict)  # of the entity graph
    for pair in pairs:
        edges[pair.bag].setdefault(pair.text, pair)
    bags = [list(sentences.values()) for sentences in edges.values()]
    shared = [part for bag in bags if len(bag) > 1 for part in _parts(bag)]
    lone = [bag[0] for bag in bags if len(bag) == 1]
    found = {
        (pair.bag, pair.text): tuple(context)
        for pair, context in (*_of_bags(shared, top_k), *_of_neighbours(lone, pairs, top_k))
    }
    return [replace(pair, context=found.get((pair.bag, pair.text), ())) for pair in pairs]


def _parts(bag: list[Pair]) -> list[list[Pair]]:
    count = -(-len(bag) // _LARGEST_BAG)
    return [bag[start::count] for start in range(count)]


def _of_bags(bags: Sequence[list[Pair]], top_k: int) -> Iterator[tuple[Pair, list[Pair]]]:
    """Ranking only chooses, so a bag that fits whole costs no model."""
    large = []
    for bag in bags:
        if len(bag) > top_k + 1:
            large.append(bag)
        else:
            yield from ((pair, [other for other in bag if other is not pair]) for pair in bag)
    if not large:
        return
    vectors = iter(embed([pair.text for bag in large for pair in bag], ENGLISH_MODEL))
    shortlists = []
    for bag in large:
        own = np.stack([next(vectors) for _ in bag])
        for pair, cosines in zip(bag, (own @ own.T).round(4), strict=True):
            ranked = [bag[index] for index in np.argsort(-cosines, kind="stable") if bag[index] is not pair]
            shortlists.append((pair, ranked[: _SHORTLIST * top_k]))
    asked = [(pair.text, other.text) for pair, others in shortlists for other in others]
    scores = iter(_reranker().predict(asked, show_progress_bar=False).tolist())
    for pair, others in shortlists:
        order = np.argsort([-round(next(scores), 3) for _ in others], kind="stable")
        yield pair, [others[index] for index in order[:top_k]]


@cache
def _reranker() -> Any:
    from sentence_transformers import CrossEncoder
    from transformers.utils import logging

    logging.disable_progress_bar()  # type: ignore[no-untyped-call]
    try:
        return CrossEncoder(RERANKER, max_length=_RERANKED_TOKENS, model_kwargs={"use_safetensors": True})
    except OSError as error:
        raise KgbuilderError(
            f"cannot load the reranker {RERANKER}: {' '.join(str(error).split())}"
        ) from error


def _of_neighbours(
    lone: Sequence[Pair], pairs: Sequence[Pair], top_k: int
) -> Iterator[tuple[Pair, list[Pair]]]:
    from sklearn.feature_extraction.text import TfidfVectorizer

    corpus = list({pair.text: pair for pair in pairs}.values())
    if not lone or len(corpus) < 2:
        return
    vectorizer = TfidfVectorizer(stop_words="english", max_df=_COMMONEST_WORD, sublinear_tf=True)
    try:
        columns = vectorizer.fit_transform(pair.text for pair in corpus).T.tocsr()
    except ValueError:  # no word is left
        return
    for start in range(0, len(lone), _ROWS_AT_ONCE):
        some = lone[start : start + _ROWS_AT_ONCE]
        for pair, row in zip(some, vectorizer.transform(pair.text for pair in some) @ columns, strict=True):
            best = np.lexsort((row.indices, -row.data))[: top_k + 1]
            near = [corpus[row.indices[index]] for index in best if row.data[index] >= _LEAST_LIKENESS]
            yield pair, [other for other in near if other.text != pair.text][:top_k]
