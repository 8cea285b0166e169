"""ZAE and KMZ archives, which say which of their models are shown and where."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from oracles.scene_files import TRIANGLES, VERTICES, dae, load, triangles, zipped

import octcollide as oc

Z_UP = dae().replace("Y_UP", "Z_UP")
HEADING = "<Orientation><heading>90</heading></Orientation>"
STRETCH = "<Scale><x>2</x><y>3</y></Scale>"
AWAY = "<Location><longitude>8.5</longitude><latitude>47</latitude></Location>"


def zae(root):
    files = {"spare.dae": dae(vertices=2 * VERTICES), "my models/a.dae": dae()}
    return zipped({"manifest.xml": f"<dae_root>{root}</dae_root>", **files})


def model(placement="", link="models/a.dae"):
    return f"<Placemark><Model>{placement}<Link><href>{link}</href></Link></Model></Placemark>"


def kmz(*placemarks, content=Z_UP, others=()):
    kml = (
        f'<kml xmlns="http://www.opengis.net/kml/2.2"><Folder>{"".join(placemarks)}</Folder></kml>'
    )
    return zipped({"doc.kml": kml, "models/a.dae": content, "models/a.png": b"?", **dict(others)})


@pytest.mark.parametrize(
    "root", ["./my%20models/a.dae", "\n my models/a.dae ", "my models/a.dae#s"]
)
def test_only_the_root_of_a_zae_is_loaded(root, recwarn):
    scene = load(zipped({"inner.zae": zae(root)}), "zip")
    assert_array_equal(triangles(scene), TRIANGLES)
    assert "'spare.dae'" in scene._provenance.left_out[0]
    assert not recwarn


@pytest.mark.parametrize(
    ("root", "message"), [("gone.dae", "'gone.dae'"), ("spare.dae#other", "not the scene")]
)
def test_a_root_that_cannot_be_shown_is_refused(root, message):
    with pytest.raises(oc.LoadError, match=message):
        load(zae(root), "zae")


@pytest.mark.parametrize("data", [zae("spare.dae"), kmz(model(HEADING))], ids=["zae", "kmz"])
def test_a_manifest_is_not_passed_over_in_a_plain_zip(data):
    with pytest.raises(oc.LoadError, match=r"manifest\.xml|doc\.kml"):
        load(data, "zip")


def test_a_kmz_scales_and_then_turns_clockwise_each_time_that_it_places_a_model(recwarn):
    scene = load(kmz(model(), model(HEADING + STRETCH)), "kmz")
    x, y, z = np.moveaxis(TRIANGLES, -1, 0)
    assert_allclose(triangles(scene), [*TRIANGLES, *np.stack([3 * y, -2 * x, z], -1)], atol=1e-14)
    assert not recwarn


def test_an_even_scale_needs_no_up_axis():
    data = kmz(model("<Scale><x>2</x><y>2</y><z>2</z></Scale>"), content=dae(metres="0.01"))
    assert_allclose(triangles(load(data, "kmz", units="mm")), 20 * TRIANGLES)


@pytest.mark.parametrize(
    ("data", "message"),
    [(kmz(model(AWAY)), "8.5, 47"), (kmz(model(), others={"b.dae": Z_UP}), "'b.dae'")],
    ids=["location", "spare model"],
)
def test_what_a_kmz_loses_is_warned_of(data, message):
    with pytest.warns(oc.LoadWarning, match=message):
        assert_array_equal(triangles(load(data, "kmz")), TRIANGLES)


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (kmz(model(), model(AWAY)), "different places"),
        (kmz(model(), model("<altitudeMode>absolute</altitudeMode>")), "different places"),
        (kmz(model("<Orientation><tilt>5</tilt></Orientation>")), "tilt"),
        (kmz(model("<Orientation><roll>5</roll></Orientation>")), "roll"),
        (kmz(model(HEADING), content=dae()), "Z up"),
        (kmz(model(STRETCH), content=dae()), "Z up"),
        (kmz(model(), model(link="b.dae"), others={"b.dae": dae()}), "Z up"),
        (kmz(model("<Scale><x>big</x></Scale>")), "<Scale> is damaged"),
        (kmz(model(link="gone.dae")), "gone.dae"),
        (kmz(model(link="models/a.png")), "not a DAE"),
        (kmz(model(), "<NetworkLink/>"), "NetworkLink"),
        (kmz(model(), "<Placemark><Polygon/></Placemark>"), "Polygon"),
        (kmz(), "places no model"),
    ],
    ids=range(13),
)
def test_a_placement_that_is_not_applied_is_refused(data, message):
    with pytest.raises(oc.LoadError, match=message):
        load(data, "kmz")
