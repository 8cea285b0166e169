"""The ``octcollide`` command, with a module for each of check, info and demo."""

from octcollide.cli.command import main

__all__ = ["main"]
