"""Limits on instance counts and unpacked sizes, against decompression bombs."""

from octcollide.io.errors import ContentError

# Objects of one source, counting groups and every instance.
MAX_OBJECTS = 1_000_000
# Files in an archive, and their size once unpacked.
MAX_MEMBERS = 100_000
MAX_UNPACKED_BYTES = 2 * 2**30
# Archives within archives. A compressed tar file counts as two.
MAX_NESTED_ARCHIVES = 4


def check_objects(count: int) -> None:
    if count > MAX_OBJECTS:
        raise ContentError(
            f"it places more objects than the limit of {MAX_OBJECTS:,}; export it in pieces."
        )


def check_archive(members: int, size: int) -> None:
    if members > MAX_MEMBERS:
        raise ContentError(
            f"it holds more files than the limit of {MAX_MEMBERS:,}; unpack the ones you need."
        )
    if size > MAX_UNPACKED_BYTES:
        raise ContentError(
            f"it unpacks to more than the limit of {MAX_UNPACKED_BYTES:,} bytes; unpack it "
            "yourself, or export it in pieces."
        )
