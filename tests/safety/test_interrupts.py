"""Ctrl-C stops each kind of long call, and the next call works."""

import gc
import io
import multiprocessing
import signal
import tempfile
import threading
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from safety import children, faults

import octcollide as oc

needs_timer = pytest.mark.skipif(not hasattr(signal, "setitimer"), reason="needs an interval timer")

LATHE = """<robot name="lathe"><link name="bed"/>
<link name="bit"><collision><origin xyz="3 3 0.6"/><geometry><box size=".1 .1 .1"/></geometry>
</collision></link>
<joint name="spin" type="continuous"><parent link="bed"/><child link="bit"/>
<axis xyz="0 0 1"/></joint></robot>"""


def is_stopped_midway(call):
    """Send signals, and raise once two in a row are handled at one instruction: inside one C call.

    A call that never looks for signals has only one handled there, as it returns.
    """
    last_place = None

    def handle(number, frame):
        nonlocal last_place
        if last_place == (frame, frame.f_lasti):
            signal.setitimer(signal.ITIMER_REAL, 0)
            raise KeyboardInterrupt
        last_place = frame, frame.f_lasti

    signal.signal(signal.SIGALRM, handle)
    try:
        signal.setitimer(signal.ITIMER_REAL, 0.03, 0.03)
        call()
        signal.setitimer(signal.ITIMER_REAL, 0)
    except KeyboardInterrupt:
        return True
    finally:
        last_place = None  # or the handler would keep the frame, and all that it refers to
    return False


def long_motions(pile, spikes):
    """Each has a great batch, or glides so near a face that its proof takes millions of tests."""
    # With this speck in both meshes, no plane lies between their boxes.
    speck = oc.shapes.box(20, 20.1)
    cube = oc.Mesh(*oc.shapes.combine(oc.shapes.box(-0.5, 0.5), speck))
    floor = oc.Mesh(*oc.shapes.combine(oc.shapes.box(-9, [9, 9, -0.5]), speck))
    glide = cube.at(oc.transform([[1, 0, 1e-9], [5, 0, 1e-9]]))
    heap, chain, link = oc.Scene(), oc.Scene(), None
    heap.add("pile", pile)
    heap.add("spikes", spikes)
    bend = oc.transform([[2, 0, 0], [2, 0.5, 0]])
    for i in range(300):
        link = chain.add(str(i), cube, bend, parent=link)
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "lathe.urdf")
        path.write_text(LATHE)
        lathe = oc.load_robot(path)
    at = np.broadcast_to(0.0, (100_000, 1))
    return [
        lambda: oc.collides(heap, margin=1.41421356),
        lambda: oc.distance(heap),
        lambda: oc.sweep(glide, floor, resolution=1e-12),
        lambda: oc.sweep(chain, margin=1 - 1e-7, resolution=1e-12),
        lambda: lathe.collides(at, pile, margin=1.2),
        lambda: lathe.distance(at, pile),
        lambda: lathe.near_pairs(at, pile, max_distance=9),
        lambda: lathe.sweep([0], [1e6], floor.at(oc.transform([0, 0, 0.99]))),
        lambda: lathe.check([[0], [1e6]], floor.at(oc.transform([0, 0, 0.99])), progress=False),
    ]


def interrupt_long_calls():
    """Each call would take long: every probe meets the boxes of hundreds or thousands of faces.

    The signal comes from a Python thread, which can run only if the call has released the GIL.
    """
    signal.signal(signal.SIGINT, signal.default_int_handler)
    pile = oc.Mesh([[0, 0, 0], [4, 0, 0], [0, 4, 0]], np.tile([0, 1, 2], (20_000, 1)))
    at = np.broadcast_to([3.0, 3, 1], (300_000, 3))
    spike = oc.Mesh(np.tile([[3, 3, 1], [3, 3, -1], [3, 3.1, -1]], (10, 1)))
    many_poses = spike.at(np.broadcast_to(np.eye(4), (30_000, 4, 4)))
    many_vertices = oc.Mesh(np.tile(spike.vertices, (30_000, 1)), [[0, 1, 2]])
    spikes = oc.Mesh(spike.vertices, np.tile([0, 1, 2], (100_000, 1)))
    cubes = oc.Mesh(oc.shapes.box(0, 4)[0], np.tile(oc.shapes.box(0, 4)[1], (200, 1)))
    assert cubes.solid
    inside = np.broadcast_to([3.0, 3, 1], (1_000_000, 3))
    needles = oc.Mesh(spike.vertices, np.tile([0, 1, 1], (100_000, 1)))
    # No two of these share a corner, so they form no star. All are nearly in one place.
    layers = oc.Mesh(np.eye(3)[np.arange(300_000) % 3] + np.arange(300_000)[:, None] // 3 * 1e-13)
    calls = [
        lambda: oc.raycast(pile, at, [0, 0, -1]),
        lambda: oc.raycast_all(pile, at, [0, 0, -1]),
        lambda: oc.raycast_any(pile, at, [0, 0, -1]),
        lambda: oc.collide_spheres(pile, at, 1.5),
        lambda: oc.capsule_contacts(pile, at, at, 1.5),
        lambda: oc.collide_boxes(pile, at, [1.5, 1.5, 1.5]),
        lambda: oc.box_contacts(pile, at, [1.5, 1.5, 1.5]),
        lambda: oc.vertex_ray_collides(many_poses, pile),
        lambda: oc.vertex_ray_hits(many_vertices, pile),
        lambda: oc.collides(many_poses, pile, margin=1.41421356),
        lambda: oc.collides(spikes, pile, margin=1.41421356),
        lambda: oc.distance(many_poses, pile),
        lambda: oc.distance(spikes, pile),
        lambda: oc.intersections(pile, pile, limit=1),
        lambda: oc.penetration(pile, pile),
        lambda: oc.penetration(cubes, cubes.at(many_poses.matrix)),
        lambda: oc.separation(pile, pile),
        lambda: oc.separation(cubes, cubes, direction=inside),
        lambda: oc.check(pile, pile, progress=False),
        lambda: oc.self_intersections(needles),
        lambda: oc.self_intersections(layers),
        lambda: oc.closest_points(pile, at),
        lambda: oc.contains(cubes, inside),
        lambda: oc.signed_distance(cubes, inside),
        lambda: oc.sweep_spheres(pile, at, 1.5, [0, 0, -1]),
        lambda: oc.sweep_capsules(pile, at, at, 1.5, [0, 0, -1]),
        lambda: oc.move_capsules(pile, at, at, 1.5, [0, 0, -1], up="z"),
        *long_motions(pile, spikes),
    ]
    for call in calls:
        timer = threading.Timer(0.02, signal.raise_signal, [signal.SIGINT])
        with pytest.raises(KeyboardInterrupt):  # noqa: PT012
            timer.start()
            call()
        # That would also pass if the call ran to its end, and Python raised only then.
        assert not hasattr(signal, "setitimer") or is_stopped_midway(call)
        assert oc.raycast(pile, [1, 1, 1], [0, 0, -1]).distance == 1


def interrupt_long_calls_without_a_leak():
    """Blocks are counted once the meshes are gone, since a mesh keeps what a call has finished."""
    blocks = faults.live_blocks()
    interrupt_long_calls()
    gc.collect()
    assert faults.live_blocks() == blocks


@pytest.mark.parametrize("threads", ["1", "3"])
def test_ctrl_c_stops_every_query(threads):
    children.run(interrupt_long_calls_without_a_leak, OCTCOLLIDE_THREADS=threads)


def stop_a_query():
    pile = oc.Mesh(np.eye(3), np.tile([0, 1, 2], (20_000, 1)))
    assert is_stopped_midway(lambda: oc.closest_points(pile, np.zeros((30_000, 3))))


@needs_timer
def test_ctrl_c_works_if_another_thread_made_the_import():
    code = """
        import threading
        importer = threading.Thread(target=__import__, args=["octcollide"])
        importer.start()
        importer.join()
        from safety.test_interrupts import stop_a_query
        stop_a_query()
        print("stopped")
    """
    assert children.printed_by(code) == ["stopped"]


def stop_a_query_in_the_child_of_a_thread():
    child = multiprocessing.get_context("fork").Process(target=stop_a_query)
    forker = threading.Thread(target=child.start)
    forker.start()
    forker.join()
    child.join()
    assert child.exitcode == 0


@needs_timer
def test_ctrl_c_works_in_a_child_that_another_thread_forked():
    children.run(stop_a_query_in_the_child_of_a_thread)


# Each of these takes a soup, and gives a call and a test of what that returns.


def building(soup, split="adaptive"):
    return lambda: oc.Mesh(soup, split=split), lambda mesh: len(mesh.faces) == len(soup)


def building_regularly(soup):
    return building(soup, "regular")


def finding_the_inside(soup):
    mesh = oc.Mesh(soup[: len(soup) // 3], split="regular")
    return lambda: mesh.solid, lambda is_solid: not is_solid


def building_the_vertex_tree(soup):
    mesh = oc.Mesh(soup[: len(soup) // 3], split="regular")
    speck = oc.Mesh(*oc.shapes.box(0.4, 0.41))
    return lambda: oc.vertex_ray_collides(mesh, speck), bool


def merging(soup):
    scene, mesh = oc.Scene(), oc.Mesh(soup[:1000])
    for i, place in enumerate(soup[::1000, 0]):
        scene.add(str(i), mesh, oc.transform(place))
    return scene.merged, lambda merged: len(merged.faces) == len(soup)


def revising(soup):
    count = len(soup) // 3
    cores, places = [oc.Mesh(soup[0])._core] * count, list(oc.transform(soup[:count, 0]))
    target = oc._core.Target(cores[:1], places[:1])

    def is_right(revised):
        nearest = oc._core.closest_points(revised, soup[0, 0] + soup[count - 1, 0], np.inf)
        return nearest["distance"] < 1e-12

    return lambda: target.revised(range(count), cores, places, None), is_right


def loading(soup):
    records = np.zeros(len(soup), [("normal", "<f4", 3), ("corners", "<f4", (3, 3)), ("", "<u2")])
    records["corners"] = soup
    stl = bytes(80) + len(soup).to_bytes(4, "little") + records.tobytes()
    return (
        lambda: oc.load_mesh(io.BytesIO(stl), file_type="stl"),
        lambda mesh: len(mesh.faces) == len(soup),
    )


def interrupt_finite_calls():
    rng = np.random.default_rng(0)
    for prepare in (
        building,
        building_regularly,
        finding_the_inside,
        building_the_vertex_tree,
        merging,
        revising,
        loading,
    ):
        # A call may end before it is due to look for signals, so the input grows until it does not.
        for count in (300_000 * 2**doublings for doublings in range(5)):
            call, is_right = prepare(rng.random((count, 1, 3)) + 0.01 * rng.random((count, 3, 3)))
            if is_stopped_midway(call):
                break
        else:
            raise AssertionError(f"{prepare.__name__} was never stopped")
        assert is_right(call()), prepare.__name__


@needs_timer
def test_ctrl_c_stops_builds_and_leaves_nothing_half_made():
    children.run(interrupt_finite_calls, OCTCOLLIDE_THREADS="2")


def test_rows_too_many_for_one_uninterrupted_sort_are_still_in_order():
    rng = np.random.default_rng(0)
    heights = rng.permutation(70_000)
    sheets = oc.Mesh(
        np.array([[0, 0, 0], [4, 0, 0], [0, 4, 0]]) + heights[:, None, None] * [0, 0, 1]
    )
    assert_array_equal(oc.raycast_all(sheets, [1, 1, -1], [0, 0, 1]).face, np.argsort(heights))
    assert_array_equal(oc.sphere_contacts(sheets, [1, 1, 0], 1e5).face, np.arange(70_000))
    spike = oc.Mesh([[1, 1, -1], [2, 1, -1], [1, 1, 1e5]])
    assert_array_equal(oc.intersections(spike, sheets).face_b, np.arange(70_000))
    copies = oc.Mesh(np.eye(3), np.tile([0, 1, 2], (400, 1)))
    assert_array_equal(oc.self_intersections(copies), np.transpose(np.triu_indices(400, 1)))
