"""The error that loading raises."""

from octcollide.errors import LoadError as LoadError
