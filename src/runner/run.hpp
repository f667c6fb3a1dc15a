#pragma once

#include "measure/backend.hpp"

namespace warpgauge::detail {

/// warpgauge::run with another backend.
int run(int argc, char** argv, const BackendFactory& make_backend);

}  // namespace warpgauge::detail
