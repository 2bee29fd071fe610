"""One adapter as an Extractor."""

from collections.abc import Sequence

from tokenizers import Tokenizer

from kgbuilder.extract.encoder.adapter import AdapterSettings
from kgbuilder.extract.encoder.assembly import Assembly
from kgbuilder.extract.encoder.decode import Decoder
from kgbuilder.extract.encoder.features import by_length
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
            readings = [reading for _, reading in work]
            for batch in by_length(readings, lambda each: len(each.window.token_ids), self._batch_tokens):
                self._decoder.read(batch)
            for assembly, reading in work:
                assembly.add(reading)
            unfinished = [assembly for assembly, _ in work]
        return [assembly.extraction() for assembly in assemblies]
