"""Assertions on whole results."""

import dataclasses

import numpy as np
from numpy.testing import assert_allclose, assert_array_equal


def fields_of(result):
    """Give a result's fields by name. A bare array has one, named value."""
    if not dataclasses.is_dataclass(result):
        return {"value": result}
    return {field.name: getattr(result, field.name) for field in dataclasses.fields(result)}


def assert_fields(result, expected, atol=1e-10):
    """Check the fields in `expected`: floats to within `atol`, all else exactly."""
    for name, wanted in expected.items():
        found = np.asarray(getattr(result, name))
        assert found.shape == np.shape(wanted), f"{name} is {found}, not {wanted}"
        if found.dtype.kind == "f":
            assert_allclose(found, wanted, rtol=0, atol=atol, err_msg=name)
        else:
            assert_array_equal(found, wanted, err_msg=name)


def assert_identical(first, second):
    """Check that two results agree bit for bit, the signs of zeros included."""
    first, second = fields_of(first), fields_of(second)
    assert first.keys() == second.keys()
    for name in first:
        ours, theirs = np.asarray(first[name]), np.asarray(second[name])
        assert_array_equal(ours, theirs, err_msg=name, strict=True)
        assert ours.tobytes() == theirs.tobytes(), f"{name} differs in a zero's sign or a NaN"
