"""The Python occupancy of `diff` must equal that of the C++ library, for the same input."""

import itertools
import shutil
import subprocess
from pathlib import Path

import pytest

from warpgauge.code.architectures import MULTIPROCESSORS, reserved_shared
from warpgauge.code.occupancy import occupancy_at

ROOT = Path(__file__).parents[3]
DRIVER = r"""
#include <warpgauge/occupancy.hpp>
#include <cuda_runtime_api.h>
#include <cstdio>
#include <stdexcept>
#include "common/hopper.hpp"
int main() {
  cudaDeviceProp device = hopper();
  cudaFuncAttributes kernel{};
  int block = 0;
  while (std::scanf("%d %d %d %zu %zu %d %zu %d", &device.major, &device.minor,
                    &device.maxThreadsPerMultiProcessor, &device.sharedMemPerMultiprocessor,
                    &device.reservedSharedMemPerBlock, &kernel.numRegs, &kernel.sharedSizeBytes,
                    &block) == 8) {
    try {
      // Older toolkits take it for an sm_100.
      if (CUDART_VERSION < 13050 && device.major == 10 && device.minor == 7)
        throw std::invalid_argument("sm_107");
      const auto found = warpgauge::occupancy_at(kernel, device, block);
      std::printf("%.6f %s\n", found.fraction, to_string(found.limit));
    } catch (const std::invalid_argument&) {
      std::puts("unknown");
    }
  }
}
"""


@pytest.mark.skipif(not shutil.which("nvcc"), reason="nvcc is not on PATH")
def test_python_and_cpp_agree(tmp_path):
    (tmp_path / "driver.cpp").write_text(DRIVER)
    sources = [tmp_path / "driver.cpp", ROOT / "src/occupancy/occupancy.cpp"]
    flags = ["-std=c++17", "-cudart=none", f"-I{ROOT}/include", f"-I{ROOT}/tests", "-c"]
    subprocess.run(["nvcc", *flags, *sources], cwd=tmp_path, check=True)
    subprocess.run(["g++", "driver.o", "occupancy.o", "-o", "driver"], cwd=tmp_path, check=True)

    registers = (0, 8, 24, 32, 33, 40, 41, 64, 65, 72, 96, 128, 129, 168, 255)
    shared = (0, 1, 2048, 3073, 6272, 6273, 12_000, 16_384, 32_769, 49_152)
    blocks = (1, 32, 33, 64, 96, 128, 192, 256, 384, 640, 1000, 1024)
    cases = list(itertools.product(MULTIPROCESSORS, registers, shared, blocks))
    lines = [
        f"{n // 10} {n % 10} {MULTIPROCESSORS[n].threads} {MULTIPROCESSORS[n].shared_kib * 1024} "
        f"{reserved_shared(n)} {' '.join(map(str, kernel))}"
        for n, *kernel in cases
    ]
    printed = subprocess.check_output(tmp_path / "driver", input="\n".join(lines), text=True)

    compared = set()
    for case, expected in zip(cases, printed.splitlines(), strict=True):
        if expected != "unknown":  # To an older toolkit.
            ours = occupancy_at(*case)
            assert f"{ours.fraction:.6f} {ours.limit}" == expected, case
            compared.add(case[0])
    assert compared >= {70, 75, 80, 86, 89, 90}
