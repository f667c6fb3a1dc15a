// A Case whose work is Python's, and whose arrays belong to a framework.
#pragma once

#include <warpgauge/detail/definition.hpp>

#include "callback.hpp"

namespace warpgauge::python {

void bind_case(nb::module_& module);

/// Calls `function` with the parameters and a handle, which is valid until the function returns.
detail::Body python_body(nb::object function);

}  // namespace warpgauge::python
