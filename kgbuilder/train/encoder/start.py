"""Where training starts: a bare encoder, or an adapter whose heads get room for the user's relations."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import torch
from tokenizers import Tokenizer
from torch import nn

from kgbuilder.errors import UsageError
from kgbuilder.extract.encoder.adapter import SETTINGS_FILE, AdapterSettings, Calibration, Label
from kgbuilder.extract.encoder.heads import rare_outputs
from kgbuilder.extract.encoder.network import Network, load_tokenizer
from kgbuilder.extract.encoder.spec import BUNDLED_FOLDER, BUNDLED_LANGUAGES
from kgbuilder.extract.encoder.windows import TokenizedText
from kgbuilder.extract.language import language_of
from kgbuilder.schema import Schema, load_schema
from kgbuilder.train.encoder.examples import Example
from kgbuilder.train.encoder.labels import LabelTable, key_of, labels_in

MULTILINGUAL_BASE = "google-bert/bert-base-multilingual-cased"
_LEAST_LANGUAGE_SHARE = 0.1
_SAMPLE_TEXTS = 12
_NEW_LABEL_BIAS = -7.0


def languages_of(examples: Sequence[Example]) -> list[str]:
    """The commonest first."""
    counts = Counter(language_of(example.text) for example in examples).most_common()
    return [name for name, count in counts if count >= _LEAST_LANGUAGE_SHARE * counts[0][1]]


def choose_start(base: str | None, languages: Sequence[str]) -> Path | str:
    """An adapter's folder, or a base model's name."""
    if base is None:
        if languages[0] not in BUNDLED_LANGUAGES:
            return MULTILINGUAL_BASE
        base = "zh" if "zh" in languages else "en"  # only the Chinese adapter's base reads both
    if base in BUNDLED_LANGUAGES:
        return BUNDLED_FOLDER / base
    if (Path(base) / SETTINGS_FILE).exists():
        return Path(base)
    return str(Path(base).resolve()) if Path(base).is_dir() else base


def from_base(
    base: str, languages: Sequence[str], examples: Sequence[Example], schema: Schema
) -> tuple[Network, AdapterSettings]:
    settings = AdapterSettings(base, list(languages), labels_in(examples, schema))
    network = Network.untrained(settings).eval()
    tokenizer = load_tokenizer(base)
    if len(tokenizer.encode("").ids) != 2:
        raise UsageError(f"{base} is no encoder of BERT's kind: for a causal model give --method generative")
    sample = examples[:: max(1, len(examples) // _SAMPLE_TEXTS)]
    network.tokens.standardize(first_window(example, tokenizer) for example in sample)
    return network, settings


def first_window(example: Example, tokenizer: Tokenizer) -> torch.Tensor:
    text = TokenizedText(tokenizer, example.text)
    return torch.as_tensor(text.window(text.cut_from(0)).token_ids)


def with_labels(
    network: Network, settings: AdapterSettings, wanted: Sequence[Label], schema: Schema
) -> AdapterSettings:
    """Changes the network's outputs: those that the schema has no place for go, and the wanted ones come."""
    rows = {key_of(label): row for row, label in enumerate(settings.labels)}
    labels = {key_of(old): kept for old in settings.labels if (kept := _in_terms_of(schema, old))}
    for label in wanted:
        old = labels.get(key_of(label), replace(label, calibration=Calibration()))
        labels[key_of(label)] = replace(
            old,
            subjects=sorted({*old.subjects, *label.subjects}),
            objects=sorted({*old.objects, *label.objects}),
            timed=old.timed or label.timed,
        )
    table = LabelTable(list(labels.values()), schema)
    scores, times = network.relations.score, network.times.label
    new_scores = rare_outputs(scores.in_features, len(labels), _NEW_LABEL_BIAS).to(scores.weight.device)
    new_times = nn.Embedding.from_pretrained(times.weight.mean(dim=0).repeat(len(labels), 1), freeze=False)  # type: ignore[no-untyped-call]
    with torch.no_grad():
        for row, (key, kin) in enumerate(zip(table.keys, table.kin, strict=True)):
            # A new label starts as an old one that means the same, as LIVED_IN does from P551.
            alike = [key, *(table.keys[other] for other, reverse in kin if not reverse)]
            if (source := next((rows[name] for name in alike if name in rows), None)) is not None:
                new_scores.weight[row], new_scores.bias[row] = scores.weight[source], scores.bias[source]
                new_times.weight[row] = times.weight[source]
    network.relations.score, network.times.label = new_scores, new_times
    return replace(settings, labels=list(labels.values()))


def _in_terms_of(schema: Schema, label: Label) -> Label | None:
    if (meaning := schema.lookup(label.name)) is None:
        return None if label.is_property or load_schema().lookup(label.name) else label
    symmetric = schema.relation(meaning.relation).symmetric
    return replace(label, relation=meaning.relation, inverse=meaning.inverse, symmetric=symmetric)
