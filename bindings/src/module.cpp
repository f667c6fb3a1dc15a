// The module warpgauge_bindings._native. _native.pyi beside it describes what it holds.

#include <benchmark/benchmark.h>
#include <nanobind/ndarray.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/vector.h>

#include <cstdio>
#include <iostream>

#include <warpgauge/main.hpp>

#include "common/errors.hpp"
#include "device/cuda/driver.hpp"
#include "device/device_info.hpp"
#include "lent_memory.hpp"
#include "measure/guards.hpp"
#include "python_case.hpp"
#include "python_definition.hpp"
#include "runner/child.hpp"
#include "runner/interpreter.hpp"
#include "runner/interrupt.hpp"
#include "session.hpp"
#include "sweep/registry.hpp"

namespace warpgauge::python {
namespace {

void register_definitions(const std::vector<detail::Definition>& definitions) {
  detail::registry().assign(definitions.begin(), definitions.end());
}

void set_interpreter(std::string command, std::string script_hash, std::string git_commit,
                     std::string path, std::vector<std::string> sources) {
  detail::interpreter() = {std::move(command), std::move(script_hash), std::move(git_commit), {},
                           std::move(path),    std::move(sources)};
}

int run_program(const std::vector<nb::bytes>& words, std::optional<nb::object> fork_child) {
  std::vector<std::string> arguments;
  arguments.reserve(words.size());
  for (const nb::bytes& word : words) arguments.emplace_back(word.c_str(), word.size());
  auto& script = detail::interpreter();
  if (script && fork_child) {
    script->fork_child = [fork = hold(*fork_child)] { return call<pid_t>(fork); };
  }

  const nb::gil_scoped_release unlocked;
  const detail::SavedSignals signals;
  const int exit_code =
      warpgauge::run(static_cast<int>(arguments.size()), detail::pointers_to(arguments).data());
  std::cout.flush();
  std::fflush(nullptr);
  benchmark::ClearRegisteredBenchmarks();
  if (script) script->fork_child = {};
  return exit_code;
}

void shift_memory() {
  static std::optional<detail::Placement> spacer;
  if (!spacer) spacer.emplace(0, detail::query_device(0).properties.totalGlobalMem);
}

nb::tuple read_dlpack(const nb::ndarray<nb::ro>& array) {
  const std::vector<std::int64_t> shape(array.shape_ptr(), array.shape_ptr() + array.ndim());
  const std::vector<std::int64_t> strides(array.stride_ptr(), array.stride_ptr() + array.ndim());
  const nb::dlpack::dtype type = array.dtype();
  return nb::make_tuple(reinterpret_cast<std::uintptr_t>(array.data()), shape, strides,
                        int{type.code}, type.bits * type.lanes);
}

void* pointer_to(std::uintptr_t address) {
  return reinterpret_cast<void*>(address);  // NOLINT(performance-no-int-to-ptr)
}

std::uintptr_t allocate(std::size_t bytes, int device) {
  void* memory = LentMemory::get().allocate(bytes, device);
  if (memory == nullptr) throw std::bad_alloc();
  return reinterpret_cast<std::uintptr_t>(memory);
}

void release(std::uintptr_t address) {
  LentMemory::get().release(pointer_to(address));
}

void fill(const std::vector<std::tuple<std::uintptr_t, std::size_t, int>>& ranges) {
  detail::wait_for_device("the body");
  for (const auto& [address, bytes, value] : ranges)
    detail::queue_fill(pointer_to(address), value, bytes, detail::timed_stream());
  detail::wait_for_device("overwriting free memory");
}

nb::bytes read_memory(std::uintptr_t address, std::size_t bytes) {
  std::vector<char> copy(bytes);
  detail::copy_to_host(copy.data(), pointer_to(address), bytes);
  return nb::bytes(copy.data(), bytes);
}

}  // namespace
}  // namespace warpgauge::python

NB_MODULE(_native, module) {
  using namespace warpgauge;
  using namespace warpgauge::python;
  // A traceback or a notebook's history may keep a handle until the interpreter has gone.
  nb::set_leak_warnings(false);
  bind_endings(module);
  bind_case(module);
  bind_definition(module);
  const nb::exception<detail::NoGpuError> no_gpu(module, "NoGpuError", PyExc_RuntimeError);
  const nb::exception<detail::UsageError> usage(module, "UsageError", PyExc_ValueError);

  nb::class_<Session>(module, "Session")
      .def(nb::init<const std::vector<std::string>&>())
      .def("measure", &Session::measure, nb::call_guard<nb::gil_scoped_release>())
      .def("launches_us", &Session::launches_us)
      .def("require_measured", &Session::require_measured)
      .def("fail_last", &Session::fail_last)
      .def("mark_incomplete", &Session::mark_incomplete)
      .def("has_results", &Session::has_results)
      .def("document", &Session::document)
      .def("table", &Session::table)
      .def("save", &Session::save);

  module.def("register", register_definitions);
  module.def("set_interpreter", set_interpreter);
  module.def("run", run_program, nb::arg(), nb::arg().none());
  module.def("is_worker", detail::is_child);
  module.def("cuda_started", detail::driver_started);
  module.def("shift_memory", shift_memory);
  module.def("read_dlpack", read_dlpack);
  module.def("allocate", allocate);
  module.def("release", release);
  module.def("selected_device", detail::selected_device);
  module.def("guard_bytes", detail::guard_bytes);
  module.def("fill", fill);
  module.def("read_memory", read_memory);
  module.def("drop_spare_memory", [] { LentMemory::get().drop_spares(); });
}
