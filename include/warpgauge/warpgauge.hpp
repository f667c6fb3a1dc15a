// Everything that a registration file needs.
#pragma once

#include <warpgauge/benchmark.hpp>
#include <warpgauge/case.hpp>
#include <warpgauge/compile_time.hpp>
#include <warpgauge/main.hpp>

namespace wg = warpgauge;
