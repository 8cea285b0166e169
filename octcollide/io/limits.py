"""How far a small file may grow on loading."""

from octcollide.io.errors import ContentError

# Objects of one source, counting groups and every instance.
MOST_OBJECTS = 1_000_000
# Files in an archive, and their size once unpacked.
MOST_MEMBERS = 100_000
MOST_UNPACKED_BYTES = 2 * 2**30
# Archives within archives. A compressed tar file counts as two.
MOST_NESTED_ARCHIVES = 4


def check_objects(count: int) -> None:
    if count > MOST_OBJECTS:
        raise ContentError(
            f"it places more objects than the limit of {MOST_OBJECTS:,}; export it in pieces."
        )


def check_archive(members: int, size: int) -> None:
    if members > MOST_MEMBERS:
        raise ContentError(
            f"it holds more files than the limit of {MOST_MEMBERS:,}; unpack the ones you need."
        )
    if size > MOST_UNPACKED_BYTES:
        raise ContentError(
            f"it unpacks to more than the limit of {MOST_UNPACKED_BYTES:,} bytes; unpack it "
            "yourself, or export it in pieces."
        )
