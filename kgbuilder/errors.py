"""The errors that users can act on. Their message is one line that names the cause."""


class KgbuilderError(Exception):
    """Something failed for a reason that the message names."""


class UsageError(KgbuilderError):
    """The call itself is wrong: an unknown option value, a missing parameter."""
