"""How alike short texts are in meaning."""

from collections.abc import Sequence
from functools import cache
from typing import TYPE_CHECKING

from kgbuilder.errors import KgbuilderError

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray
    from sentence_transformers import SentenceTransformer

ENGLISH_MODEL = "sentence-transformers/all-MiniLM-L6-v2"
MULTILINGUAL_MODEL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"


def embed(texts: Sequence[str], model: str = MULTILINGUAL_MODEL) -> "NDArray[np.float32]":
    """Unit vectors, one row a text. `model` is a name on the Hugging Face hub, or a folder."""
    import numpy as np

    encoder = _load(model)
    vectors = encoder.encode(list(texts), normalize_embeddings=True, show_progress_bar=False)
    return np.asarray(vectors, dtype=np.float32).reshape(len(texts), encoder.get_embedding_dimension() or -1)


def cosine_similarities(
    some: Sequence[str], others: Sequence[str], model: str = MULTILINGUAL_MODEL
) -> "NDArray[np.float32]":
    """A matrix of `len(some)` rows and `len(others)` columns."""
    return embed(some, model) @ embed(others, model).T


@cache
def _load(model: str) -> "SentenceTransformer":
    from sentence_transformers import SentenceTransformer
    from transformers.utils import logging

    def load(*, local_files_only: bool) -> SentenceTransformer:
        safe = {"use_safetensors": True}
        return SentenceTransformer(model, device="cpu", local_files_only=local_files_only, model_kwargs=safe)

    showed_bars = logging.is_progress_bar_enabled()
    logging.disable_progress_bar()  # type: ignore[no-untyped-call]
    try:
        try:
            return load(local_files_only=True)  # once downloaded, it needs no network
        except OSError:
            return load(local_files_only=False)
    except (OSError, ValueError) as error:
        cause = str(error).partition("\n")[0]
        raise KgbuilderError(f"cannot load the sentence model {model}: {cause}") from error
    finally:
        if showed_bars:
            logging.enable_progress_bar()  # type: ignore[no-untyped-call]
