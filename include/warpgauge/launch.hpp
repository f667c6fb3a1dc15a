// Kernels compiled at run time and launched in their tuned configuration. Link warpgauge::launch.
#pragma once

#include <warpgauge/platform/cuda_only.hpp>
// After it, so that a build for HIP gets its message first.
#include <warpgauge/gpu_error.hpp>
#include <warpgauge/launch/arguments.hpp>
#include <warpgauge/launch/builder.hpp>
#include <warpgauge/launch/compile_error.hpp>
#include <warpgauge/launch/expr.hpp>
#include <warpgauge/launch/kernel.hpp>
#include <warpgauge/launch/pragma.hpp>
#include <warpgauge/launch/registry.hpp>
#include <warpgauge/launch/source.hpp>
#include <warpgauge/launch/wisdom.hpp>
#include <warpgauge/parameters.hpp>
