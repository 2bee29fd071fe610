import pytest

from kgbuilder.schema import load_schema
from kgbuilder.train.job import Schedule
from tests.end_to_end.conftest import cli  # noqa: F401
from tests.train.tiny import example


@pytest.fixture(scope="session")
def tiny_base(tmp_path_factory):
    """An encoder with random weights."""
    import torch
    from transformers import AutoTokenizer, BertConfig, BertModel

    base = tmp_path_factory.mktemp("base")
    tokenizer = AutoTokenizer.from_pretrained("FacebookAI/roberta-base")
    tokenizer.save_pretrained(base)
    sizes = {"hidden_size": 64, "intermediate_size": 128, "num_hidden_layers": 1, "num_attention_heads": 2}
    torch.manual_seed(0)
    BertModel(BertConfig(vocab_size=len(tokenizer), **sizes)).save_pretrained(base)
    return base


@pytest.fixture(scope="session")
def adapter(tiny_base, tmp_path_factory):
    """Taught one sentence. Its language has no rehearsal texts, which keeps training from it short."""
    from kgbuilder.train.encoder.trainer import train_adapter

    out = tmp_path_factory.mktemp("adapter")
    options = {"schedule": Schedule(steps=150, rate=3), "batch_tokens": 32}
    train_adapter(
        str(tiny_base), [([example()], 1)], [], out, schema=load_schema(), languages=["la"], **options
    )
    return out
