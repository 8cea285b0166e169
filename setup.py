"""Builds the C extension. Everything else about the package is in pyproject.toml."""

import sysconfig
from pathlib import Path

import numpy
from setuptools import Extension, setup
from setuptools.command.build_ext import build_ext

# Free-threaded Python has no stable ABI, so it gets an ordinary extension.
STABLE_ABI = not sysconfig.get_config_var("Py_GIL_DISABLED")

# Results must not depend on the compiler, so it may never fuse a multiply with an add. GCC's
# auto-vectoriser does that even with contraction off.
UNIX_FLAGS = [
    "-std=c17",
    "-O3",
    "-g0",  # tracking variables through the inlined kernels would double the time to compile
    "-ffp-contract=off",
    "-fno-tree-vectorize",
    "-fno-math-errno",
    "-fvisibility=hidden",
    "-pthread",
]
MSVC_FLAGS = ["/std:c17", "/O2", "/fp:precise"]

# The one file that may use more than the baseline instruction set.
AVX2_SOURCE = "csrc/octree/kernels/avx2.c"
AVX2_UNIX_FLAGS = ["-mavx2", "-mfma"]
AVX2_MSVC_FLAGS = ["/arch:AVX2"]


def files(pattern: str) -> list[str]:
    return sorted(path.as_posix() for path in Path("csrc").rglob(pattern))


class BuildExtension(build_ext):
    """Picks flags for the compiler in use, and compiles the AVX2 kernels with their own."""

    def build_extension(self, extension: Extension) -> None:
        msvc = self.compiler.compiler_type == "msvc"
        extension.extra_compile_args = MSVC_FLAGS if msvc else UNIX_FLAGS
        extension.extra_link_args = [] if msvc else ["-pthread", "-lm"]
        avx2_flags = AVX2_MSVC_FLAGS if msvc else AVX2_UNIX_FLAGS
        on_x86 = self.plat_name.endswith(("x86_64", "amd64"))
        extension.extra_objects = self.compiler.compile(
            [AVX2_SOURCE],
            output_dir=self.build_temp,
            include_dirs=extension.include_dirs,
            extra_postargs=extension.extra_compile_args + (avx2_flags if on_x86 else []),
        )
        super().build_extension(extension)


setup(
    ext_modules=[
        Extension(
            "octcollide._core",
            sources=[source for source in files("*.c") if source != AVX2_SOURCE],
            depends=[*files("*.h"), AVX2_SOURCE],
            include_dirs=["csrc", numpy.get_include()],
            define_macros=[("Py_LIMITED_API", "0x030B0000")] if STABLE_ABI else [],
            py_limited_api=STABLE_ABI,
        )
    ],
    cmdclass={"build_ext": BuildExtension},
    options={"bdist_wheel": {"py_limited_api": "cp311"}} if STABLE_ABI else {},
)
