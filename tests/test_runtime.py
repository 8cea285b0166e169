"""Threads, instruction sets, signals and processes."""

import os
import platform
import subprocess
import sys
import textwrap
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
from oracles import generators
from oracles.compare import assert_identical

import octcollide as oc
from octcollide import _core, runtime, shapes

linux_only = pytest.mark.skipif(sys.platform != "linux", reason="needs Linux")


@pytest.fixture(autouse=True)
def _restore_threads():
    yield
    oc.set_threads(None)


def start_python(code, **variables):
    """Run code in a new interpreter. The time-out only turns a hang into a failure."""
    environment = {key: value for key, value in os.environ.items() if "OCTCOLLIDE" not in key}
    return subprocess.run(
        [sys.executable, "-c", textwrap.dedent(code)],
        cwd=Path(oc.__file__).parents[1],
        env=environment | variables,
        capture_output=True,
        text=True,
        timeout=60,
    )


def printed_by(code, **variables):
    process = start_python(code, **variables)
    assert process.returncode == 0, process.stderr
    return process.stdout.split()


def test_info_tells_version_instruction_set_and_threads():
    info = oc.info()
    assert info["version"] == oc.__version__
    assert info["simd"] in _core.simd_levels()
    assert info["threads"] >= 1


def test_set_threads_takes_a_count_and_none_restores_the_default():
    default = oc.info()["threads"]
    oc.set_threads(np.int64(default + 3))
    assert oc.info()["threads"] == default + 3
    oc.set_threads(None)
    assert oc.info()["threads"] == default


@pytest.mark.parametrize(
    ("count", "error"), [(0, ValueError), (-1, ValueError), (1.5, TypeError), ("2", TypeError)]
)
def test_bad_thread_count_is_refused_and_changes_nothing(count, error):
    oc.set_threads(3)
    with pytest.raises(error, match=str(count)):
        oc.set_threads(count)
    assert oc.info()["threads"] == 3


def test_environment_sets_threads_and_instruction_set():
    code = "import octcollide as oc; print(oc.info()['threads'], oc.info()['simd'])"
    assert printed_by(code, OCTCOLLIDE_THREADS="5", OCTCOLLIDE_SIMD="scalar") == ["5", "scalar"]


@pytest.mark.parametrize(
    ("name", "value"), [("OCTCOLLIDE_THREADS", "plenty"), ("OCTCOLLIDE_SIMD", "quantum")]
)
def test_bad_environment_variable_is_reported(name, value):
    process = start_python("import octcollide as oc; oc.info()", **{name: value})
    assert name in process.stderr
    assert value in process.stderr


@linux_only
def test_defaults_are_the_allowed_processors_and_the_widest_vectors():
    threads, simd = printed_by("""
        import os
        os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])
        import octcollide as oc
        print(oc.info()["threads"], oc.info()["simd"])
    """)
    x86 = "avx2" if "avx2" in Path("/proc/cpuinfo").read_text().split() else "sse2"
    assert threads == "1"
    assert simd == {"x86_64": x86, "aarch64": "neon"}.get(platform.machine(), "scalar")


@pytest.mark.parametrize(
    ("membership", "files", "quotas"),
    [
        ("0::/", {"cpu.max": "max 100000"}, []),
        ("0::/", {"cpu.max": "150000 100000"}, [1.5]),
        ("0::/a/b", {"a/b/cpu.max": "400000 100000", "a/cpu.max": "100000 50000"}, [2, 4]),
        ("4:cpu,cpuacct:/a", {"cpu/cpu.cfs_quota_us": "-1", "cpu/cpu.cfs_period_us": "10"}, []),
        ("4:cpu,cpuacct:/a", {"cpu/cpu.cfs_quota_us": "30", "cpu/cpu.cfs_period_us": "10"}, [3]),
    ],
    ids=["unlimited", "limited", "nested", "version 1 unlimited", "version 1 limited"],
)
def test_cgroup_quotas_are_read(tmp_path, membership, files, quotas):
    files = {f"sys/fs/cgroup/{name}": text for name, text in files.items()}
    for name, text in (files | {"proc/self/cgroup": membership}).items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text + "\n")
    assert sorted(runtime._cgroup_quotas(tmp_path)) == quotas


def test_import_and_queries_load_only_numpy():
    loaded = printed_by("""
        import sys
        import numpy
        before = set(sys.modules)
        import octcollide as oc
        scene = oc.Scene()
        scene.add("face", oc.Mesh(numpy.eye(3)), oc.transform([1, 0, 0]))
        oc.collide_spheres(scene, [0, 0, 0], 2)
        packages = {name.partition(".")[0] for name in sys.modules.keys() - before}
        print(*packages - sys.stdlib_module_names - {"numpy"})
    """)
    assert loaded == ["octcollide"]


@pytest.mark.parametrize("threads", ["1", "3"])
def test_ctrl_c_stops_every_long_call(threads):
    # Each call would take minutes: every probe meets the boxes of hundreds or thousands of faces.
    # The signal comes from a Python thread, which can run only if the call has released the GIL.
    code = """
        import signal, threading
        import numpy as np
        import octcollide as oc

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
        calls = [
            lambda: oc.raycast(pile, at, [0, 0, -1]),
            lambda: oc.raycast_all(pile, at, [0, 0, -1]),
            lambda: oc.raycast_any(pile, at, [0, 0, -1]),
            lambda: oc.collide_spheres(pile, at, 1.5),
            lambda: oc.capsule_contacts(pile, at, at, 1.5),
            lambda: oc.vertex_ray_collides(many_poses, pile),
            lambda: oc.vertex_ray_hits(many_vertices, pile),
            lambda: oc.collides(many_poses, pile, margin=1.41421356),
            lambda: oc.collides(spikes, pile, margin=1.41421356),
            lambda: oc.distance(many_poses, pile),
            lambda: oc.distance(spikes, pile),
            lambda: oc.intersections(pile, pile, limit=1),
            lambda: oc.penetration(pile, pile),
            lambda: oc.penetration(cubes, cubes.at(many_poses.matrix)),
            lambda: oc.self_intersections(needles),
            lambda: oc.closest_points(pile, at),
            lambda: oc.contains(cubes, inside),
            lambda: oc.signed_distance(cubes, inside),
            lambda: oc.sweep_spheres(pile, at, 1.5, [0, 0, -1]),
            lambda: oc.sweep_capsules(pile, at, at, 1.5, [0, 0, -1]),
        ]
        for call in calls:
            timer = threading.Timer(0.05, signal.raise_signal, [signal.SIGINT])
            try:
                timer.start()
                call()
                print("finished")
                timer.join()
            except KeyboardInterrupt:
                print("stopped")
        print(oc.raycast(pile, [1, 1, 1], [0, 0, -1]).distance)
    """
    assert printed_by(code, OCTCOLLIDE_THREADS=threads) == ["stopped"] * 20 + ["1.0"]


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
def test_forked_child_can_use_threads_while_its_parent_does():
    code = """
        import os, signal, threading
        import numpy as np
        import octcollide as oc
        from octcollide import shapes

        def work():
            ball = oc.Mesh(*shapes.sphere(1.0, 5))
            return ball.solid and oc.raycast(ball, [0, 0, 0], ball.vertices + 0.1).hit.all()

        assert work()
        busy = threading.Thread(target=lambda: [work() for _ in range(3)])
        busy.start()
        if (child := os.fork()) == 0:
            signal.alarm(30)
            os._exit(0 if work() else 1)
        print(os.waitpid(child, 0)[1])
    """
    assert printed_by(code, OCTCOLLIDE_THREADS="3") == ["0"]


@linux_only
def test_exhausted_memory_is_a_memory_error_and_the_next_call_works():
    code = """
        import resource
        import numpy as np
        import octcollide as oc

        pile = oc.Mesh([[0, 0, 0], [4, 0, 0], [0, 4, 0]], np.tile([0, 1, 2], (20_000, 1)))
        with open("/proc/self/statm") as status:
            in_use = int(status.read().split()[0]) * resource.getpagesize()
        resource.setrlimit(resource.RLIMIT_AS, (in_use + 50_000_000,) * 2)
        try:
            oc.sphere_contacts(pile, np.ones((10_000, 3)), 2)
        except MemoryError:
            print("refused")
        print(len(oc.sphere_contacts(pile, [1, 1, 1], 2).face))
    """
    assert printed_by(code, OCTCOLLIDE_THREADS="2") == ["refused", "20000"]


@linux_only
def test_memory_for_a_batch_grows_with_its_output_only():
    code = """
        import numpy as np
        import octcollide as oc

        def kilobytes(field):
            with open("/proc/self/status") as status:
                return next(int(line.split()[1]) for line in status if line.startswith(field))

        cube = oc.Mesh(*oc.shapes.box(0, 1))
        points = np.random.default_rng(0).uniform(-0.5, 1.5, (1_000_000, 3))
        moving = cube.at(oc.transform(points[:100_000] * 8))
        calls = [
            lambda: [oc.contains(cube, points)],
            lambda: [oc.collides(moving, cube)],
            lambda: [oc.signed_distance(cube, points[:400_000])],
            lambda: list(vars(oc.distance(moving, cube, max_distance=0.1)).values()),
        ]
        outputs = []
        for call in calls:
            with open("/proc/self/clear_refs", "w") as peak:
                peak.write("5")
            before = kilobytes("VmRSS")
            outputs.append(call())
            print(kilobytes("VmHWM") - before - sum(a.nbytes for a in outputs[-1]) // 1024)
    """
    beyond_output = [int(kilobytes) for kilobytes in printed_by(code, OCTCOLLIDE_THREADS="2")]
    assert len(beyond_output) == 4
    assert max(beyond_output) < 2500


def test_python_threads_may_share_a_mesh_from_its_first_use():
    rng = np.random.default_rng(0)
    vertices, faces = shapes.sphere(1.0, 4)
    centers = generators.points_near(rng, vertices[faces], 1000, 0.05)
    poses = generators.pose_stack(rng, 4)

    def work(mesh):
        return [
            oc.collide_spheres(mesh, centers, 0.1),  # works out on first need which side is outside
            oc.raycast_all(mesh, centers, -centers),
            oc.vertex_ray_hits(mesh.at(poses), mesh),
        ]

    expected = work(oc.Mesh(vertices, faces[:, ::-1]))
    shared = oc.Mesh(vertices, faces[:, ::-1])
    with ThreadPoolExecutor(6) as pool:
        for results in pool.map(work, [shared] * 6):
            for result, wanted in zip(results, expected, strict=True):
                assert_identical(result, wanted)
