// Registration from Python.
#pragma once

#include "callback.hpp"

namespace warpgauge::python {

void bind_definition(nb::module_& module);

}  // namespace warpgauge::python
