"""Runs clang-tidy on C++ and CUDA files, several at a time.

Usage: clang_tidy.py CLANG_TIDY BUILD_DIR FILE...

Clang cannot read nvcc's command lines, so only the include paths and macros are taken from the
build's compile_commands.json.
"""

import json
import os
import re
import shlex
import subprocess
import sys
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
FINDING = re.compile(r"^(?=\S.*: (?:warning|error): )", re.MULTILINE)


def preprocessor_flags(command: str, directory: Path) -> Iterator[str]:
    words = iter(shlex.split(command))
    for word in words:
        if word == "--options-file":
            yield from preprocessor_flags((directory / next(words)).read_text(), directory)
        elif word.startswith("-isystem"):
            yield from ("-isystem", word.partition("=")[2] or next(words))
        elif word.startswith(("-I", "-D")):
            yield word


def toolkit_of(build: Path) -> Path:
    compiler = max(build.glob("CMakeFiles/*/CMakeCUDACompiler.cmake")).read_text()
    return Path(re.findall(r'CMAKE_CUDA_COMPILER_TOOLKIT_ROOT "(.*)"', compiler)[0])


def main(clang_tidy: str, build: str, *names: str) -> int:
    known = {
        Path(entry["file"]).resolve(): list(
            preprocessor_flags(entry["command"], Path(entry["directory"]))
        )
        for entry in json.loads(Path(build, "compile_commands.json").read_text())
    }
    toolkit = toolkit_of(Path(build))
    # For the projects that are built apart from this one.
    as_consumer = [f"-I{ROOT / 'include'}", "-isystem", f"{toolkit}/include"]
    as_cuda = ["-xcuda", "--cuda-host-only", "--cuda-gpu-arch=sm_90", f"--cuda-path={toolkit}"]
    as_cuda += ["-Wno-unknown-cuda-version", "-isystem", f"{toolkit}/include/cccl"]
    as_cuda += ["-include", str(ROOT / ".ci/nvcc_intrinsics.cuh")]
    as_hip = [f"-I{ROOT / 'include'}", f"-I{ROOT / 'src'}", "-DWARPGAUGE_HIP"]
    as_hip += ["-D__HIP_PLATFORM_AMD__", "-idirafter", "/usr/include"]
    with_hip_kernels = ["-xhip", "--cuda-host-only", "-nogpulib", "--rocm-path=/usr"]
    with_hip_kernels += ["-D__AMDGCN_WAVEFRONT_SIZE=64"]  # Debian's headers expect an older Clang.

    def check(name: str) -> subprocess.CompletedProcess[str]:
        # What this build leaves out of src/ is part of the one for HIP.
        is_hip = "/hip/" in name or name.startswith("src/")
        flags = known.get(Path(name).resolve(), as_hip if is_hip else as_consumer)
        language = as_cuda if name.endswith(".cu") else []
        if name.startswith("examples/hip/"):
            language = with_hip_kernels
        command = [clang_tidy, "--quiet", name, "--", "-std=c++17", *language, *flags]
        return subprocess.run(command, capture_output=True, text=True, check=False)

    shown: set[str] = set()  # A header's finding comes up once for each file that includes it.
    failures = 0
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        for result in pool.map(check, names):
            failures += result.returncode != 0
            for finding in FINDING.split(result.stdout):
                if (first_line := finding.partition("\n")[0]) not in shown:
                    shown.add(first_line)
                    print(finding, end="", flush=True)
            if result.returncode and not result.stdout:
                print(result.stderr, end="", file=sys.stderr)
    print(f"clang-tidy: findings in {failures} of {len(names)} files")
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
