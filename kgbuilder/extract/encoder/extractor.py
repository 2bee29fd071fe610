"""One adapter as an Extractor."""

from collections.abc import Iterator, Sequence

from tokenizers import Tokenizer

from kgbuilder.extract.encoder.adapter import AdapterSettings
from kgbuilder.extract.encoder.assembly import Assembly
from kgbuilder.extract.encoder.decode import Decoder, Reading
from kgbuilder.extract.encoder.stages import Runtime
from kgbuilder.extract.encoder.windows import TokenizedText, plain_tokenizer
from kgbuilder.records import Document, Extraction


class Encoder:
    def __init__(self, settings: AdapterSettings, tokenizer: Tokenizer, runtime: Runtime) -> None:
        self._labels = settings.labels
        self._tokenizer = plain_tokenizer(tokenizer)
        self._decoder = Decoder(settings, runtime)
        self._batch_tokens = runtime.batch_tokens

    def extract(self, documents: Sequence[Document]) -> list[Extraction]:
        assemblies = [
            Assembly(document, TokenizedText(self._tokenizer, document.text), self._labels)
            for document in documents
        ]
        unfinished = assemblies
        while work := [(each, reading) for each in unfinished if (reading := each.next_reading())]:
            for batch in self._batches([reading for _, reading in work]):
                self._decoder.read(batch)
            for assembly, reading in work:
                assembly.add(reading)
            unfinished = [assembly for assembly, _ in work]
        return [assembly.extraction() for assembly in assemblies]

    def _batches(self, readings: Sequence[Reading]) -> Iterator[list[Reading]]:
        """Windows of like length go together, so that little of a batch is padding."""
        waiting = sorted(readings, key=lambda reading: -len(reading.window.token_ids))
        while waiting:
            size = max(1, self._batch_tokens // len(waiting[0].window.token_ids))
            yield waiting[:size]
            waiting = waiting[size:]
