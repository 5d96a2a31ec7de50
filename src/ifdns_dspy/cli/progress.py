"""Showing the library's progress messages on stderr."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager

import click

from ifdns_dspy.views.terminal import plain


class _ToStderr(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        click.secho(plain(record.getMessage()), err=True, dim=True)


@contextmanager
def showing_progress() -> Iterator[None]:
    """Print what the "ifdns_dspy.progress" logger says within the block."""
    logger, handler = logging.getLogger("ifdns_dspy.progress"), _ToStderr()
    level = logger.level
    logger.setLevel(logging.INFO)
    logger.addHandler(handler)
    try:
        yield
    finally:
        logger.removeHandler(handler)
        logger.setLevel(level)
