"""The errors that users can act on. Their message is one line that names the cause."""

from collections.abc import Iterator
from contextlib import contextmanager


class KgbuilderError(Exception):
    """Something failed for a reason that the message names."""


class UsageError(KgbuilderError):
    """The call itself is wrong: an unknown option value, a missing parameter."""


@contextmanager
def extra(name: str) -> Iterator[None]:
    """Goes around the imports that an optional extra supplies."""
    try:
        yield
    except ModuleNotFoundError as error:
        raise KgbuilderError(f"{error.name} is not installed: run pip install 'kgbuilder[{name}]'") from error
