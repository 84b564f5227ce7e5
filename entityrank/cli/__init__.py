"""The `entityrank` command. Its modules import the library only when a command runs."""

from entityrank.cli.app import main

__all__ = ["main"]
