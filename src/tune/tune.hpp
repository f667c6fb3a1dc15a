#pragma once

#include "measure/backend.hpp"

namespace warpgauge::detail {

/// warpgauge_tune's main().
int tune(int argc, char** argv, const BackendFactory& make_backend);

}  // namespace warpgauge::detail
