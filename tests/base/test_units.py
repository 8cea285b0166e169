import pytest
import trimesh

from octcollide._base import units

KNOWN = ["angstrom", "nm", "um", "mm", "cm", "dm", "m", "km"]
KNOWN += ["microinch", "mil", "in", "ft", "yd", "mi"]


@pytest.mark.parametrize(
    ("spelling", "name"),
    [
        ("Millimeters", "mm"),
        (" METRE ", "m"),
        ("inches", "in"),
        ("feet", "ft"),
        ("\N{MICRO SIGN}m", "um"),
        ("0.01 * meters", "cm"),
        ("0.009999999776482582 * meters", "cm"),
        ("12*in", "ft"),
        ("3 * cm", "0.03 * m"),
    ],
)
def test_every_spelling_has_one_name(spelling, name):
    assert units.canonical(spelling) == name
    assert units.canonical(name) == name


@pytest.mark.parametrize("unit", [*KNOWN, "0.03 * m"])
def test_factors_agree_with_trimesh(unit):
    spelled = units.trimesh_name(unit)
    assert units.canonical(spelled) == unit
    assert units.factor(unit, "m") == pytest.approx(
        trimesh.units.unit_conversion(spelled, "m"), rel=1e-12, abs=0
    )


def test_factors_are_rounded_once():
    assert units.factor("ft", "in") == 12
    assert units.factor("m", "mm") == 1000
    assert units.factor("mm", "millimeters") == 1


@pytest.mark.parametrize("text", ["", "ms", "kg", "0 * m", "-1 * m", "nan * m", "x * m", "2 *"])
def test_an_unknown_unit_is_refused_with_the_known_ones(text):
    with pytest.raises(ValueError, match=r"units is .* mm, cm"):
        units.canonical(text)


def test_a_number_is_no_unit():
    with pytest.raises(TypeError, match=r"units is 0\.001"):
        units.canonical(0.001)
