#!/usr/bin/env bash
# fuzz.sh WORK_DIRECTORY [SECONDS]
# Fuzzes the pragma parser and the capture reader under ASan and UBSan. Needs clang with libFuzzer.
# The corpus and any failing input stay in the work directory.
set -euo pipefail
here=$(dirname "$(realpath "$0")")
root=$here/../../..
work=${1:?usage: fuzz.sh WORK_DIRECTORY [SECONDS]}
mkdir -p "$work/corpus"

"${CXX:-clang++}" -std=c++17 -O1 -gline-tables-only -D_GLIBCXX_ASSERTIONS \
  -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all \
  -I"$root/include" -I"$root/src" -isystem "${CUDA_HOME:-/usr/local/cuda}/include" \
  "$here/pragma_fuzzer.cpp" "$root"/src/launch/{support,describe}/*.cpp \
  "$root/src/common/parameters.cpp" \
  -lfmt -o "$work/fuzzer"
"$work/fuzzer" -max_total_time="${2:-120}" -timeout=10 -close_fd_mask=2 -artifact_prefix="$work/" \
  "$work/corpus" "$here/seeds"
