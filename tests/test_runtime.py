"""The number of threads, the instruction set, and what an import loads."""

import platform
import sys
from pathlib import Path

import numpy as np
import pytest
from safety.children import printed_by, start_python

import octcollide as oc
from octcollide import _core, runtime

linux_only = pytest.mark.skipif(sys.platform != "linux", reason="needs Linux")


@pytest.fixture(autouse=True)
def _restore_threads():
    yield
    oc.set_threads(None)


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
