// Another name for gpu_error.hpp.
#pragma once

#include <warpgauge/gpu_error.hpp>
