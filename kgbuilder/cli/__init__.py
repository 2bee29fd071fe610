"""The command line. Exit status: 0 done, 1 failed, 2 wrong usage, 3 done but some documents failed."""

import logging
import os
import signal
import sys
from collections.abc import Sequence

from kgbuilder.errors import KgbuilderError, UsageError

INTERRUPTED = 130  # as shells report Ctrl-C


def main(arguments: Sequence[str] | None = None) -> int:
    try:
        return _run(list(sys.argv[1:] if arguments is None else arguments))
    except KeyboardInterrupt:
        print("Interrupted.", file=sys.stderr)
        return INTERRUPTED


def _run(arguments: list[str]) -> int:
    # Imported here, where Ctrl-C is already handled.
    import typer

    from kgbuilder.cli.app import app
    from kgbuilder.cli.output import Messages, say

    log, messages = logging.getLogger("kgbuilder"), Messages()
    log.addHandler(messages)
    debugging = bool(os.environ.get("KGBUILDER_DEBUG"))
    log.setLevel(logging.DEBUG if debugging else logging.INFO)
    on_terminate = signal.signal(signal.SIGTERM, signal.default_int_handler)
    command = typer.main.get_command(app)
    try:
        with command.make_context("kgbuilder", arguments or ["--help"]) as context:
            command.invoke(context)
        sys.stdout.flush()
    except typer.Exit as exit:
        return exit.exit_code
    except BrokenPipeError:
        _drop_output()  # the reader, such as `head`, has all that it wanted
    except typer.TyperException as error:
        where = getattr(error, "ctx", None)
        say(f"error: {error.format_message()} See `{where.command_path if where else 'kgbuilder'} --help`.")
        return error.exit_code
    except Exception as error:
        if debugging:
            raise
        say(f"error: {_explain(error)}")
        _drop_output()
        return 2 if isinstance(error, UsageError) else 1
    finally:
        signal.signal(signal.SIGTERM, on_terminate)
        log.removeHandler(messages)
    return 0


def _explain(error: Exception) -> str:
    if isinstance(error, KgbuilderError):
        return str(error)
    if isinstance(error, OSError) and error.strerror:
        return f"{error.filename}: {error.strerror}" if error.filename else error.strerror
    return f"unexpected {type(error).__name__}: {error} (KGBUILDER_DEBUG=1 shows the traceback)"


def _drop_output() -> None:
    """Python would complain on exit of the output that it still cannot write."""
    try:
        sys.stdout.flush()
    except OSError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
