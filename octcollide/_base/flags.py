"""Reading an argument that is true or false."""

import numpy as np


def read_flag(value: object, argument: str) -> bool:
    if not isinstance(value, bool | np.bool_):
        raise TypeError(f"{argument} is {value!r}; it must be True or False.")
    return bool(value)
