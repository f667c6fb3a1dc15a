#include "callback.hpp"

#include <string>

#include "common/errors.hpp"

namespace warpgauge::python {
namespace {

// The module keeps them alive.
nb::handle skip_type;
nb::handle no_room_type;

}  // namespace

Held hold(nb::object object) {
  return {new nb::object(std::move(object)), [](nb::object* held) {
            const nb::gil_scoped_acquire lock;
            delete held;
          }};
}

Held hold_and_close(nb::object object) {
  return {new nb::object(std::move(object)), [](nb::object* held) {
            const nb::gil_scoped_acquire lock;
            try {
              held->attr("close")();
            } catch (nb::python_error& error) {
              error.discard_as_unraisable(*held);
            }
            delete held;
          }};
}

void bind_endings(nb::module_& module) {
  // Not an Exception, so that a body's own `except Exception` lets it through.
  skip_type = nb::exception<detail::Skip>(module, "Skip", PyExc_BaseException);
  no_room_type = nb::exception<detail::NoRoom>(module, "NoRoom", skip_type);
  const nb::exception<Failure> failure(module, "Failure");
}

void throw_for(const nb::python_error& error) {
  const std::string message = nb::str(error.value()).c_str();
  if (error.matches(no_room_type)) throw detail::NoRoom(message);
  if (error.matches(skip_type)) throw detail::Skip(message);
  throw Failure(message);
}

}  // namespace warpgauge::python
