#!/usr/bin/env bash
# Builds warpgauge for HIP's NVIDIA platform in build/hip-nvidia, and runs the GPU tests there.
# Usage: on_nvidia.sh [HIP_HEADERS [PYTEST_ARGUMENT...]]
# HIP_HEADERS is the hip/ folder of Debian's libamdhip64-dev, /usr/include/hip by default.
set -euo pipefail
here=$(dirname "$(realpath "$0")")
# shellcheck source=scripts/support/setup.sh
source "$here/../../../scripts/support/setup.sh"

headers=$(realpath "${1:-/usr/include/hip}")
[[ -f $headers/hip_runtime.h ]] || die "$headers has no hip_runtime.h: sudo apt-get install libamdhip64-dev"
need_test_tools
build_dir=$build_dir/hip-nvidia
# A folder of its own, since /usr/include must not come before the compilers' headers.
mkdir -p "$build_dir/include"
ln -sfn "$headers" "$build_dir/include/hip"
toolkit=$(dirname "$(realpath "$(command -v nvcc)")")/../include
flags="-D__HIP_PLATFORM_NVIDIA__ -isystem $build_dir/include -isystem $toolkit"
flags+=" -include $here/debian_on_cuda13.h"
configure -DWARPGAUGE_PLATFORM=hip -DCMAKE_HIP_PLATFORM=nvidia -DCMAKE_CXX_FLAGS="$flags" \
  -DCMAKE_CUDA_FLAGS="$flags" -DWARPGAUGE_HIP_INCLUDE_DIR="$build_dir/include"
build

ctest --test-dir "$build_dir" --output-on-failure --no-tests=error
cd "$root"
WARPGAUGE_BUILD_DIR=$build_dir "$python" -m pytest -ra tests/gpu "${@:2}"
