// Python objects in the hands of the harness, which runs without Python's lock.
#pragma once

#include <nanobind/nanobind.h>

#include <memory>
#include <stdexcept>
#include <utility>

namespace warpgauge::python {

namespace nb = nanobind;

/// May be copied and destroyed without the lock.
using Held = std::shared_ptr<nb::object>;

Held hold(nb::object object);
/// Calls the object's close() when the last copy goes.
Held hold_and_close(nb::object object);

/// Its text is a configuration's whole message, which Python passes on without a traceback.
struct Failure : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// Adds Skip, NoRoom and Failure, which stand for the C++ exceptions of those names both ways.
void bind_endings(nb::module_& module);
/// Throws the harness's exception for it. Needs the lock.
[[noreturn]] void throw_for(const nb::python_error& error);

/// Takes the lock. Throws Skip, NoRoom or Failure for what the function raises.
template <typename Result = void, typename... Arguments>
Result call(const Held& function, Arguments&&... arguments) {
  const nb::gil_scoped_acquire lock;
  try {
    const nb::object result = (*function)(std::forward<Arguments>(arguments)...);
    if constexpr (!std::is_void_v<Result>) return nb::cast<Result>(result);
  } catch (const nb::python_error& error) {
    throw_for(error);
  }
}

}  // namespace warpgauge::python
