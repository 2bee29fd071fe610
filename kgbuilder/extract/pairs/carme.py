"""`carme`: a causal model writes the label, and label refinement takes the nearest one to what it wrote."""

from collections.abc import Sequence
from pathlib import Path

from kgbuilder.extract.base import Device
from kgbuilder.extract.generative.asking import Model, Prompt, Reply, Unanswered
from kgbuilder.extract.generative.decoding import LocalModel
from kgbuilder.extract.pairs.cropping import cropped
from kgbuilder.extract.pairs.settings import ClassifierSettings
from kgbuilder.normalize.refinement import label_scores
from kgbuilder.normalize.similarity import ENGLISH_MODEL, MULTILINGUAL_MODEL
from kgbuilder.pairs import Pair, PairLabel, Prediction
from kgbuilder.schema import label_key

# Tuned models have learned these words, so they must not change.
_TASK = "Name the relation between the two entities in brackets."
_BACKWARD = " reversed"
_RULES = (
    "Answer with one of the listed relations and nothing else. "
    f'Add "{_BACKWARD.strip()}" if the second entity is its subject.'
)


def question(pair: Pair, margin: int) -> str:
    near = cropped(pair, margin)
    context = (f"Context: {cropped(other, margin).marked()}\n" for other in pair.context)
    return f"{''.join(context)}Input: {near.marked()} ([{near.first}], ?, [{near.second}])"


def answer_for(label: PairLabel) -> str:
    return label.relation + _BACKWARD * label.backward


def instruction(settings: ClassifierSettings) -> str:
    """A tuned model knows the relations, and is told them only to be told their descriptions."""
    if settings.tuned and not settings.descriptions:
        return _TASK
    relations = dict.fromkeys(label.relation for label in settings.pair_labels)
    listed = (": ".join(filter(None, (name, settings.descriptions.get(name)))) for name in relations)
    example = ["Example:", settings.example] if settings.example else []
    return "\n".join([_TASK, "The relations:", *listed, *example, _RULES])


class Carme:
    def __init__(self, model: Model, settings: ClassifierSettings) -> None:
        self._model = model
        self._settings = settings
        self._labels = {answer_for(label): label for label in settings.pair_labels}

    @classmethod
    def load(cls, folder: Path, settings: ClassifierSettings, device: Device) -> "Carme":
        assert settings.base
        return cls(LocalModel.load(settings.base, device, folder if settings.tuned else None), settings)

    def prompts(self, pairs: Sequence[Pair]) -> list[Prompt]:
        opening = instruction(self._settings)
        # No tokenizer needs more than a token for two bytes of a label, and a few for stray words.
        limit = max(len(answer.encode()) for answer in self._labels) // 2 + 6
        return [Prompt(opening, question(pair, self._settings.margin), max_tokens=limit) for pair in pairs]

    def replies(self, pairs: Sequence[Pair]) -> list[Reply | Unanswered]:
        return self._model.answer(self.prompts(pairs))

    def classify(self, pairs: Sequence[Pair]) -> list[Prediction]:
        return [self.read(reply, refine=self._settings.refine) for reply in self.replies(pairs)]

    def read(self, reply: Reply | Unanswered, *, refine: bool) -> Prediction:
        """The confidence is the chance of the answer, times its likeness to the label."""
        if isinstance(reply, Unanswered):
            return Prediction(None, 0.0)
        answer = reply.text.strip()
        if answer in self._labels:
            return Prediction(self._labels[answer], reply.chance)
        words = label_key(answer)
        if not (refine and words):
            return Prediction(None, 0.0)
        labels = list(self._labels.values())
        known = [label_key(label.relation) for label in labels]
        model = ENGLISH_MODEL if "".join(known).isascii() else MULTILINGUAL_MODEL
        scores = label_scores(words.removesuffix(_BACKWARD), known, model)
        backward = words.endswith(_BACKWARD)
        score, _, label = max(
            (score, label.backward == backward, label) for score, label in zip(scores, labels, strict=True)
        )
        return Prediction(label, reply.chance * max(score, 0.0))
