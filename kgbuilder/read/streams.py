"""Bytes to text, within the limits."""

import gzip
import io
from collections.abc import Iterator
from typing import Any, BinaryIO

from kgbuilder.read.items import MAX_TEXT_BYTES, Unreadable, too_large

SAMPLE_BYTES = 1 << 20
MAX_EXPANSION = 300  # real text packs to about a quarter, and very regular tables to a fiftieth
_EXPANSION_CHECKED_FROM = 16 << 20
# Those of English and Chinese. Each further candidate makes the guess for a short file worse.
_ENCODINGS = "ascii utf-8 utf-8-sig utf-16 utf-16-le utf-16-be utf-32 gb18030 big5 cp1252".split()  # noqa: SIM905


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

    def _take(self, size: int) -> bytes:
        if self.count > max(_EXPANSION_CHECKED_FROM, MAX_EXPANSION * self._packed.count):
            raise Unreadable(f"it unpacks to over {MAX_EXPANSION} times its size: unpack it first")
        return self._gzip.read1(size)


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

    candidates = None if may_declare else _ENCODINGS
    found = chardet.detect(data, max_bytes=len(data) + 1, include_encodings=candidates)["encoding"]
    if found is None:
        raise Unreadable("it holds binary data, not text")
    return "utf-8" if found == "ascii" else found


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
