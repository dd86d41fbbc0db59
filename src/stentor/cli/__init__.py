"""The command line. Each command parses, calls the library and prints; heavy imports wait until then."""

import atexit
import os
import sys
import warnings
from contextlib import suppress
from typing import Annotated

import typer

from stentor.cli import (
    assay,
    baldwin,
    evolve,
    explain,
    refine,
    reproduce,
    resume,
    score,
    simulate,
    sweep,
    tasks,
)
from stentor.errors import StentorError
from stentor.version import __version__

app = typer.Typer(add_completion=False, rich_markup_mode=None, pretty_exceptions_enable=False)

for _module in (evolve, resume, refine, score, simulate, explain, assay, tasks, baldwin, reproduce, sweep):
    app.command(_module.__name__.rpartition(".")[2])(_module.command)


@app.callback(invoke_without_command=True)
def _root(
    context: typer.Context,
    version: Annotated[bool, typer.Option("--version", help="Show the version.")] = False,
) -> None:
    """Evolve chemical reaction networks that learn, and explain how they do it."""
    if context.invoked_subcommand is None:
        print(f"stentor {__version__}" if version else context.get_help())


def _fail(message: str) -> int:
    print(f"stentor: {' '.join(message.split())}", file=sys.stderr)
    return 2


def run(arguments: list[str] | None = None) -> int:
    """Runs one command, and gives its exit status."""
    try:
        return int(app(arguments, prog_name="stentor", standalone_mode=False) or 0)
    except StentorError as error:
        return _fail(str(error))
    except typer.TyperException as error:
        return _fail(f"{error.format_message()} (see --help)")
    except OSError as error:
        return _fail(f"{error.filename or 'a file'}: {error.strerror}")


def _leave_at_once(status: list[int]) -> None:
    """Python would go on to free the compiler's and the plots' objects one by one, which takes most of a second."""
    if not status:
        return
    with suppress(OSError):  # Python's usual exit deals with a closed pipe.
        sys.stdout.flush()
        sys.stderr.flush()
        os._exit(status[0])


def main() -> None:
    status: list[int] = []
    # Registered first, so it runs after the libraries' own clean-ups.
    atexit.register(_leave_at_once, status)
    # Our own threads use the cores, and starting the linear algebra library's slows every command.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    warnings.formatwarning = lambda message, *_, **__: f"stentor: warning: {message}\n"
    sys.stdout.reconfigure(errors="replace")  # type: ignore[union-attr]
    status.append(run())
    sys.exit(status[0])
