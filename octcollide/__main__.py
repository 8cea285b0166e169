"""Lets ``python -m octcollide`` stand for the ``octcollide`` command."""

from octcollide.cli import main

if __name__ == "__main__":
    raise SystemExit(main())
