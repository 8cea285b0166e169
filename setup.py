"""Builds the C extension. Everything else about the package is in pyproject.toml."""

import copy
import os
import sys
import sysconfig
from concurrent.futures import ThreadPoolExecutor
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
# 32-bit x86 defaults to the x87 unit, whose longer registers would round differently.
X86_32_FLAGS = ["-msse2", "-mfpmath=sse"]
# /fp:precise never fuses from Visual Studio 2022 on. Earlier ones fuse only where the instruction
# set allows, so /GL- stops the linker from moving float64 code into the AVX2 kernels. Without
# _UCRT_NOISY_NAN, Windows SDK 10.0.26100 defines NAN as a call, which cannot initialise a constant.
MSVC_FLAGS = ["/std:c17", "/O2", "/fp:precise", "/GL-", "/D_UCRT_NOISY_NAN"]

# The one file that may use more than the baseline instruction set. Without its flags it still
# compiles, and is never chosen.
AVX2_SOURCE = "csrc/traversal/kernels/avx2.c"


def files(pattern: str) -> list[str]:
    return sorted(path.as_posix() for path in Path("csrc").rglob(pattern))


def common_flags(msvc: bool, platform: str) -> list[str]:
    if msvc:
        return MSVC_FLAGS
    # A 32-bit Python may name its platform after a 64-bit kernel.
    on_x86 = platform == "win32" or any(name in platform for name in ("x86", "i386", "i686"))
    return UNIX_FLAGS + (X86_32_FLAGS if on_x86 and sys.maxsize < 2**32 else [])


def avx2_flags(msvc: bool, platform: str) -> list[str]:
    if msvc:
        return ["/arch:AVX2"] if platform == "win-amd64" else []
    if platform.startswith(("win", "mingw", "cygwin")):
        return []  # there GCC may not align the stack for AVX registers (its bug 54412)
    if platform.startswith("macosx") and ("universal" in platform or "ARCHFLAGS" in os.environ):
        # One command may compile for both processors, or for another than the platform names.
        return ["-Xarch_x86_64", "-mavx2", "-Xarch_x86_64", "-mfma"]
    return ["-mavx2", "-mfma"] if platform.endswith(("x86_64", "amd64")) else []


class BuildExtension(build_ext):
    """Compiles the sources side by side, each with the flags for it and for the compiler in use."""

    def build_extension(self, extension: Extension) -> None:
        msvc = self.compiler.compiler_type == "msvc"
        if msvc and not self.compiler.initialized:
            self.compiler.initialize()  # or each thread would

        def compile_source(source: str) -> str:
            own_flags = avx2_flags(msvc, self.plat_name) if source == AVX2_SOURCE else []
            (object_file,) = self.compiler.compile(
                [source],
                output_dir=self.build_temp,
                macros=extension.define_macros,
                include_dirs=extension.include_dirs,
                debug=self.debug,
                extra_postargs=common_flags(msvc, self.plat_name) + own_flags,
            )
            return object_file

        with ThreadPoolExecutor(self.parallel or os.cpu_count()) as pool:
            objects = list(pool.map(compile_source, extension.sources))

        to_link = copy.copy(extension)
        to_link.sources = []
        to_link.extra_objects = to_link.depends = objects
        to_link.extra_link_args = [] if msvc else ["-pthread", "-lm"]
        super().build_extension(to_link)


setup(
    ext_modules=[
        Extension(
            "octcollide._core",
            sources=files("*.c"),
            depends=files("*.h"),
            include_dirs=["csrc", numpy.get_include()],
            define_macros=[("Py_LIMITED_API", "0x030B0000")] if STABLE_ABI else [],
            py_limited_api=STABLE_ABI,
        )
    ],
    cmdclass={"build_ext": BuildExtension},
    options={"bdist_wheel": {"py_limited_api": "cp311"}} if STABLE_ABI else {},
)
