# shellcheck shell=bash
# shellcheck disable=SC2034  # The variables are for the scripts that source this.
# Sourced by scripts/run, scripts/test and .ci/. Each need_* function uses what is installed and
# fetches the rest, so the network is touched only when something is missing.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
build_dir=$(realpath -m "${WARPGAUGE_BUILD_DIR:-$root/build}")
venv=$root/.venv
export PYTHONPATH=$root/scripts${PYTHONPATH:+:$PYTHONPATH}

say() { printf 'warpgauge: %s\n' "$*" >&2; }
have() { command -v "$1" >/dev/null; }

# Exits 2, because 1 would mean a regression.
die() {
  say "$@"
  exit 2
}

# Fails where there is no apt, no right to use it, or no network.
apt_install() {
  local as_root=()
  have apt-get || return 1
  if ((EUID != 0)); then
    sudo -n true 2>/dev/null || return 1
    as_root=(sudo -n)
  fi
  say "installing with apt: $*"
  # One unreachable source need not stop the installation.
  "${as_root[@]}" apt-get -qq -o Acquire::Retries=0 update >&2 || true
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
    apt-get -qq -y --no-install-recommends install "$@" >&2
}

# need_program PROGRAM APT_PACKAGE
need_program() {
  have "$1" || apt_install "$2" || die "$1 is missing: sudo apt-get install $2"
}

need_cuda() {
  local nvcc
  for nvcc in "${CUDACXX:-}" nvcc "${CUDA_HOME:-}/bin/nvcc" "${CUDA_PATH:-}/bin/nvcc" \
    /usr/local/cuda/bin/nvcc /opt/cuda/bin/nvcc /usr/local/cuda-*/bin/nvcc; do
    if have "$nvcc"; then
      have nvcc || PATH=$PATH:$(dirname "$nvcc")
      return
    fi
  done
  die "nvcc is missing: install the CUDA Toolkit (12 or later), or set CUDA_HOME to it"
}

# need_libraries HEADER=APT_PACKAGE...
need_libraries() {
  local library missing=()
  for library; do
    printf '#if !__has_include(<%s>)\n#error\n#endif\n' "${library%=*}" |
      "${CXX:-g++}" -x c++ -E - &>/dev/null || missing+=("${library#*=}")
  done
  ((${#missing[@]} == 0)) || apt_install "${missing[@]}" ||
    say "cannot install ${missing[*]} with apt; CMake will fetch or leave out what it does not find"
}

# Installs into .venv, which needs no root and leaves a managed Python (PEP 668) alone.
pip_install() {
  local base=${PYTHON:-python3}
  say "installing into $venv: $*"
  if ! "$venv/bin/python" -m pip --version &>/dev/null; then
    if "$base" -c 'import ensurepip' 2>/dev/null || apt_install python3-venv; then
      "$base" -m venv --clear --system-site-packages "$venv" || return 1
    elif "$base" -m pip --version &>/dev/null; then
      "$base" -m venv --clear --system-site-packages --without-pip "$venv" || return 1
    else
      say "Python has neither venv nor pip: sudo apt-get install python3-venv"
      return 1
    fi
  fi
  "$venv/bin/python" -m pip install --quiet --disable-pip-version-check --retries 1 "$@" >&2
}

# Sets $python to an interpreter that has pyproject.toml's dependencies, and these packages or
# extras of it. On failure $python stays as it was.
find_python() {
  local candidate requirements unmet=$root/scripts/support/unmet_requirements.py
  for candidate in "$venv/bin/python" "${PYTHON:-python3}"; do
    if have "$candidate" && "$candidate" "$unmet" "$@" >/dev/null; then
      python=$candidate
      return
    fi
  done
  mapfile -t requirements < <("${PYTHON:-python3}" "$unmet" --all "$@")
  pip_install "${requirements[@]}" && python=$venv/bin/python
}

# need_python [PACKAGE_OR_EXTRA...], beyond pyproject.toml's dependencies.
need_python() {
  need_program "${PYTHON:-python3}" python3
  "${PYTHON:-python3}" -c 'import sys; sys.exit(sys.version_info < (3, 10))' ||
    die "Python 3.10 or later is needed: set PYTHON to one"
  python_packages=("$@")
  find_python "${python_packages[@]}" || die "cannot install the missing Python packages"
}

cmake_is_recent() {
  have cmake && printf 'cmake version 3.22\n%s\n' "$(cmake --version | sed -n 1p)" | sort -CV
}

need_build_tools() {
  grep -qsx WARPGAUGE_PLATFORM:STRING=hip "$build_dir/CMakeCache.txt" || need_cuda
  need_program "${CXX:-g++}" g++
  have ninja || need_program make make
  if ! have cmake || ! cmake_is_recent; then
    if [[ ! -x $venv/bin/cmake ]] && ! { apt_install cmake && cmake_is_recent; }; then
      pip_install 'cmake>=3.22' || die "CMake 3.22 or later is missing"
    fi
    cmake_is_recent || PATH=$venv/bin:$PATH
  fi
  need_libraries benchmark/benchmark.h=libbenchmark-dev nlohmann/json.hpp=nlohmann-json3-dev \
    CLI/CLI.hpp=libcli11-dev fmt/format.h=libfmt-dev openssl/sha.h=libssl-dev zlib.h=zlib1g-dev
}

need_test_tools() {
  need_python pytest pytest-benchmark hypothesis jsonschema
  need_build_tools
  need_program git git
  have pkg-config || apt_install pkg-config || true # Its test is skipped without it.
  need_libraries gtest/gtest.h=libgtest-dev
}

# Sets $binding_options to what builds the Python binding for $python, if that can.
find_binding_tools() {
  binding_options=(-DWARPGAUGE_BUILD_PYTHON=OFF)
  find_python "${python_packages[@]}" nanobind scikit-build-core wrapt || return
  local include
  include=$("$python" -c 'import sysconfig; print(sysconfig.get_path("include"))')
  [[ -f $include/Python.h ]] || apt_install python3-dev || return
  python_packages+=(nanobind scikit-build-core wrapt)
  binding_options=(-DWARPGAUGE_BUILD_PYTHON=ON -DPython_EXECUTABLE="$(command -v "$python")")
}

is_configured() { [[ -f $build_dir/build.ninja || -f $build_dir/Makefile ]]; }

# configure [CMAKE_OPTION...]
configure() {
  local generator=()
  if [[ ! -f $build_dir/CMakeCache.txt && -z ${CMAKE_GENERATOR:-} ]] && have ninja; then
    generator=(-G Ninja)
  fi
  cmake -S "$root" -B "$build_dir" "${generator[@]}" "$@" >&2 || die "cannot configure $build_dir"
}

# build [TARGET]
build() {
  cmake --build "$build_dir" --parallel "${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}" \
    --target "${1:-all}" >&2 || die "the build failed"
}
