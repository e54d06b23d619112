"""Run a command, and turn whatever happens into an exit status."""

import logging
import os
import signal
import sys
import traceback
from collections.abc import Sequence
from contextlib import suppress
from importlib import import_module
from typing import NoReturn

from noisefilter.cli.arguments import build_parser
from noisefilter.cli.terminal import printable
from noisefilter.errors import InputError

INTERRUPTED = 130


def main(argv: Sequence[str] | None = None) -> int:
    arguments = build_parser().parse_args(argv)
    try:
        import_module(f"noisefilter.cli.{arguments.command}").execute(arguments)
    except InputError as error:
        print(f"noisefilter: error: {printable(str(error), keep_lines=True)}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        print("noisefilter: interrupted", file=sys.stderr)
        return INTERRUPTED
    except BrokenPipeError:  # the reader has seen enough, as with `| head`
        return 0
    except Exception:
        traceback.print_exc()
        return 1
    return 0


def entry_point() -> NoReturn:
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    progress = logging.getLogger("noisefilter")
    progress.addHandler(logging.StreamHandler(sys.stderr))
    progress.setLevel(logging.INFO)
    progress.propagate = False
    status = main()
    with suppress(BrokenPipeError):
        sys.stdout.flush()
    # A normal exit would wait for fits still running in other threads, and spend a second unloading libraries.
    os._exit(status)
