"""The path by which a pickled `ContactData` names its record. It must stay importable."""

from octcollide.collision.contacts import Contact

__all__ = ["Contact"]
