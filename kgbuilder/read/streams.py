"""Bytes to text, within the limits."""

import gzip
import io
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any, BinaryIO

from kgbuilder.read.items import MAX_TEXT_BYTES, Unreadable, too_large

SAMPLE_BYTES = 1 << 20
MAX_EXPANSION = 300  # real text packs to about a quarter, and very regular tables to a fiftieth
_EXPANSION_CHECKED_FROM = 16 << 20
# Those of English and Chinese. Each further candidate makes the guess for a short file worse.
_ENCODINGS = "ascii utf-8 utf-8-sig utf-16 utf-16-le utf-16-be utf-32 gb18030 big5 cp1252".split()  # noqa: SIM905
# chardet weighs the first bytes, so English text would outvote the Chinese after it. Pairs keep UTF-16 whole.
_LONG_ASCII = re.compile(rb"([\t-\r -~]{16})(?:[\t-\r -~]{2})++")


class Counted(io.RawIOBase):
    """Counts the bytes that were taken from a stream, and fills each read, which a pipe does not."""

    def __init__(self, stream: BinaryIO | gzip.GzipFile) -> None:
        self._stream = stream
        self.count = 0

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        data = self._take(len(buffer))
        buffer[: len(data)] = data
        self.count += len(data)
        return len(data)

    def _take(self, size: int) -> bytes:
        return self._stream.read(size)


class _Unpacked(Counted):
    """gzip, refused once it expands beyond all real data. What precedes a damaged end is still given."""

    def __init__(self, stream: BinaryIO, packed: Counted) -> None:
        self._gzip = gzip.GzipFile(fileobj=stream)
        super().__init__(self._gzip)
        self._packed = packed
        self._ahead = io.BytesIO()

    def _take(self, size: int) -> bytes:
        # The first read is the sample that shows the encoding. Later ones are short, to get near any damage.
        data = self._next(size)
        with suppress(EOFError):  # comes again with the next read
            while not self.count and 0 < len(data) < size and (more := self._next(size - len(data))):
                data += more
        return data

    def _next(self, size: int) -> bytes:
        if data := self._ahead.read(size):
            return data
        # Suspect data is unpacked ahead, so that no time goes into parsing what will be refused.
        chunks = [self._gzip.read1(SAMPLE_BYTES)]
        while chunks[-1] and self._gzip.tell() > MAX_EXPANSION * self._packed.count:
            if self._gzip.tell() > _EXPANSION_CHECKED_FROM:
                raise Unreadable(f"it unpacks to over {MAX_EXPANSION} times its size: unpack it first")
            chunks.append(self._gzip.read1(SAMPLE_BYTES))
        self._ahead = io.BytesIO(b"".join(chunks))
        return self._ahead.read(size)


def unpacked(source: Counted) -> io.BufferedReader:
    """The bytes of a file or of what it packs. `peek` shows the first of them."""
    stream = io.BufferedReader(source)
    is_packed = stream.peek(2).startswith(b"\x1f\x8b")
    return io.BufferedReader(_Unpacked(stream, source) if is_packed else Counted(stream), SAMPLE_BYTES)


def read_whole(stream: BinaryIO, limit: int) -> bytes:
    chunks: list[bytes] = []
    while chunk := stream.read(SAMPLE_BYTES):
        chunks.append(chunk)
        if len(chunks) * SAMPLE_BYTES > limit:
            raise too_large("it", limit)
    return b"".join(chunks)


def encoding_of(data: bytes, *, may_declare: bool = False) -> str:
    import chardet

    sample, candidates = (data, None) if may_declare else (_LONG_ASCII.sub(rb"\1", data), _ENCODINGS)
    found = chardet.detect(sample, max_bytes=len(data) + 1, include_encodings=candidates)["encoding"]
    if found is None:
        raise Unreadable("it holds binary data, not text")
    # Any bytes are valid Windows-1252, so damaged UTF-8 would become nonsense where it should be refused.
    return "utf-8" if found == "ascii" or (found == "Windows-1252" and _is_mostly_utf8(sample)) else found


def _is_mostly_utf8(data: bytes) -> bool:
    text = data.decode(errors="replace")
    return len(text) - len(text.encode("ascii", "ignore")) > 2 * text.count("\ufffd")


def decode(data: bytes, encoding: str | None, *, may_declare: bool = False) -> str:
    encoding = encoding or encoding_of(data, may_declare=may_declare)
    try:
        return data.decode(encoding).removeprefix("\ufeff")
    except UnicodeDecodeError as error:
        raise misencoded(f"byte {error.start}", encoding) from None


def misencoded(what: str, encoding: str) -> Unreadable:
    return Unreadable(f"{what} is not valid {encoding}: mend it, or name the file's encoding with --encoding")


def lines(stream: io.BufferedReader, encoding: str | None) -> Iterator[str | Unreadable]:
    """Each line with its line break, or the error for a line that cannot be decoded."""
    encoding = encoding or encoding_of(stream.peek(SAMPLE_BYTES))
    with io.TextIOWrapper(stream, encoding, errors="surrogateescape") as text:
        while line := text.readline(MAX_TEXT_BYTES + 1):
            if len(line) > MAX_TEXT_BYTES:
                raise too_large("a line", MAX_TEXT_BYTES)
            try:
                line.encode()
            except UnicodeEncodeError:
                yield misencoded("it", encoding)
            else:
                yield line.removeprefix("\ufeff")
