#include "python_case.hpp"

#include <nanobind/stl/array.h>
#include <nanobind/stl/optional.h>

#include "device/sanitizer.hpp"
#include "gather.hpp"
#include "lent_memory.hpp"
#include "measure/case_state.hpp"
#include "measure/verification.hpp"
#include "parameter_pairs.hpp"

namespace warpgauge::python {
namespace {

using detail::BufferKind;
using detail::Encoding;

Work work_of(nb::object function) {
  return [function = hold(std::move(function))](cudaStream_t stream) {
    // The frameworks know the default stream as 0.
    call(function, stream == detail::timed_stream() ? 0 : reinterpret_cast<std::uintptr_t>(stream));
  };
}

/// The array may serve the next configuration, through once() or as a global.
std::shared_ptr<void> restored_at_end(std::shared_ptr<detail::Storage> storage) {
  return {nullptr, [storage = std::move(storage)](void* /*nothing*/) {
            try {
              storage->restore(detail::timed_stream());
            } catch (const CudaError& lost_context) {
              detail::forget(lost_context.code());  // The outcome reports it.
            }
          }};
}

/// warpgauge_bindings/_native.pyi describes the methods.
class CaseHandle {
 public:
  explicit CaseHandle(Case& described) : case_(described), state_(detail::state_of(described)) {
    state_.sets_up_each_stream = true;
    state_.declared_bytes = 0;  // Inputs are not declared, so the buffers' sum would mislead.
  }

  void add_work(nb::object function) { case_.run(work_of(std::move(function))); }
  void add_reset(nb::object function) { case_.reset(work_of(std::move(function))); }

  void launch_once() try {
    const nb::gil_scoped_release unlocked;
    check(cudaDeviceSynchronize(), "the body");  // It may have made its inputs on any stream.
    state_.queue_reset(detail::timed_stream());
    state_.queue_work(detail::timed_stream());
    check(cudaDeviceSynchronize(), "the launch");
  } catch (const CudaError& error) {
    throw Failure(error.what());
  }

  std::size_t borrow(BufferKind kind, Encoding encoding, std::size_t element_bytes,
                     std::size_t count, nb::object locate) {
    const auto storage = std::make_shared<detail::Storage>(
        kind, detail::Element{encoding, element_bytes}, count, number_for(kind),
        [locate = hold(std::move(locate))] {
          // NOLINTNEXTLINE(performance-no-int-to-ptr)
          return reinterpret_cast<void*>(call<std::uintptr_t>(locate));
        });
    state_.owned.push_back(kind == BufferKind::inout ? restored_at_end(storage) : storage);
    state_.buffers.push_back(storage.get());
    return state_.buffers.size() - 1;
  }

  void expect(std::size_t buffer, const StridedArray& expected, std::optional<double> absolute,
              std::optional<double> relative, std::optional<double> relative_norm) {
    detail::Storage& result = *state_.buffers.at(buffer);
    const Tolerance usual = detail::default_tolerance(result.element());
    const Tolerance tolerance{absolute.value_or(usual.absolute), relative.value_or(usual.relative)};
    detail::Source source;
    source.on_device = [&](void* reference, cudaStream_t /*stream*/) {
      gather(expected, reference);
    };
    state_.expect(result, source,
                  detail::Criterion{relative_norm ? Tolerance{} : tolerance, relative_norm});
  }

  void describe(int registers, std::size_t static_shared_bytes, std::size_t local_bytes,
                int most_threads, detail::Extent grid, detail::Extent block,
                std::size_t shared_bytes) {
    cudaFuncAttributes kernel{};
    kernel.numRegs = registers;
    kernel.sharedSizeBytes = static_shared_bytes;
    kernel.localSizeBytes = local_bytes;
    kernel.maxThreadsPerBlock = most_threads;
    const Shape shape({grid[0], grid[1], grid[2]}, {block[0], block[1], block[2]});
    state_.describe_launch(nullptr, kernel, shape.shared(shared_bytes));
  }

  void set_bytes(double count) { case_.bytes(count); }
  void set_flops(double count) { case_.flops(count); }
  void set_items(double count) { case_.items(count); }
  void set_counter(const std::string& name, double value) { case_.counter(name, value); }
  void warn(const std::string& text) { state_.outcome.warnings.push_back(text); }

  void close_with_configuration(nb::object object) {
    state_.owned.push_back(hold_and_close(std::move(object)));
  }

  nb::object keep_for_workload(const nb::object& make) {
    std::shared_ptr<void>& kept = state_.store.kept(state_.kept_objects++, typeid(CaseHandle));
    if (!kept) kept = hold_and_close(make());
    return *static_cast<nb::object*>(kept.get());
  }

  nb::object call_untimed(const nb::object& function) {
    const detail::TimeoutPause pause(state_.pause_timeout);
    return function();
  }

  bool lend_memory() {
    if (!state_.store.allows_moving() || detail::under_sanitizer()) return false;
    state_.owned.push_back(LentMemory::get().lend_from(state_.store.placement()));
    state_.lent_regions = [] { return LentMemory::get().moving_regions(); };
    return true;
  }

 private:
  /// Messages name only results, and count them in the order of expect().
  std::size_t number_for(BufferKind kind) { return kind == BufferKind::output ? ++results_ : 0; }

  Case& case_;
  detail::CaseState& state_;
  std::size_t results_ = 0;
};

}  // namespace

void bind_case(nb::module_& module) {
  nb::enum_<BufferKind>(module, "BufferKind")
      .value("output", BufferKind::output)
      .value("inout", BufferKind::inout)
      .value("zeroed", BufferKind::zeroed);
  nb::enum_<Encoding>(module, "Encoding")
      .value("ieee", Encoding::ieee)
      .value("bfloat", Encoding::bfloat)
      .value("e4m3", Encoding::e4m3)
      .value("e5m2", Encoding::e5m2)
      .value("signed_integer", Encoding::signed_integer)
      .value("unsigned_integer", Encoding::unsigned_integer)
      .value("opaque", Encoding::opaque);
  using Sizes = std::vector<std::int64_t>;
  nb::class_<StridedArray>(module, "StridedArray")
      .def(nb::init<std::uintptr_t, bool, std::size_t, Sizes, Sizes>());
  nb::class_<CaseHandle>(module, "CaseHandle")
      .def("add_work", &CaseHandle::add_work)
      .def("add_reset", &CaseHandle::add_reset)
      .def("launch_once", &CaseHandle::launch_once)
      .def("borrow", &CaseHandle::borrow)
      .def("expect", &CaseHandle::expect, nb::arg(), nb::arg(), nb::arg().none(), nb::arg().none(),
           nb::arg().none())
      .def("describe", &CaseHandle::describe)
      .def("set_bytes", &CaseHandle::set_bytes)
      .def("set_flops", &CaseHandle::set_flops)
      .def("set_items", &CaseHandle::set_items)
      .def("set_counter", &CaseHandle::set_counter)
      .def("warn", &CaseHandle::warn)
      .def("close_with_configuration", &CaseHandle::close_with_configuration)
      .def("keep_for_workload", &CaseHandle::keep_for_workload)
      .def("call_untimed", &CaseHandle::call_untimed)
      .def("lend_memory", &CaseHandle::lend_memory);
}

detail::Body python_body(nb::object function) {
  return [function = hold(std::move(function))](Case& described) {
    call(function, pairs_of(described.parameters()), CaseHandle(described));
  };
}

}  // namespace warpgauge::python
