"""The `ifdns` command. Each sub-command is the `command` of the module with its name."""

import atexit
import gc
import io
import os
import sys
from importlib import import_module
from typing import Any

import click

from ifdns_dspy.errors import InputError, ModelError
from ifdns_dspy.views.terminal import plain

COMMANDS = ["ask", "formalize", "prove", "verify", "check", "eval", "report", "compile", "reproduce"]
YOUNG_OBJECTS = 100_000


class _Commands(click.Group):
    def main(self, *args: Any, **kwargs: Any) -> Any:
        """Write UTF-8 whatever the locale: redirected output on Windows has a code page without ∀."""
        for stream in (sys.stdout, sys.stderr):
            if isinstance(stream, io.TextIOWrapper):
                stream.reconfigure(encoding="utf-8", errors="backslashreplace")
        # Most objects here come from imports and live to the end, so collecting them often is a tenth of a short run.
        gc.set_threshold(YOUNG_OBJECTS)
        atexit.register(gc.freeze)
        return super().main(*args, **kwargs)

    def list_commands(self, ctx: click.Context) -> list[str]:
        return COMMANDS

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        return import_module(f"{__name__}.{cmd_name}").command if cmd_name in COMMANDS else None

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except BrokenPipeError:
            raise
        except (InputError, ModelError, OSError) as error:
            click.echo(f"ifdns: {plain(str(error))}", err=True)
            ctx.exit(2 if isinstance(error, InputError) else 1)
        except KeyboardInterrupt:
            click.echo("\nifdns: interrupted", err=True)
            sys.stdout.flush()
            os._exit(130)  # A normal exit would wait for threads that are inside a model call.


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="ifdns-dspy")
def main() -> None:
    """Answer questions about rules in prose, with a proof that cites your sentences."""
