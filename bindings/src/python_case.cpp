#include "python_case.hpp"

#include <nanobind/stl/array.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>

#include "device/sanitizer.hpp"
#include "gather.hpp"
#include "lent_memory.hpp"
#include "measure/digests.hpp"
#include "measure/input_check.hpp"
#include "parameter_pairs.hpp"

namespace warpgauge::python {
namespace {

using detail::BufferKind;
using detail::Encoding;

/// `function` returns the seconds that the user's code took, which are added to `own_seconds`.
Work work_of(nb::object function, std::optional<double>& own_seconds) {
  return [function = hold(std::move(function)), &own_seconds](cudaStream_t stream) {
    // The frameworks know the default stream as 0.
    const auto address =
        stream == detail::timed_stream() ? 0 : reinterpret_cast<std::uintptr_t>(stream);
    own_seconds = own_seconds.value_or(0) + call<double>(function, address);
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

bool is_on_this_card(const void* memory) {
  cudaPointerAttributes found{};
  WARPGAUGE_CHECK(cudaPointerGetAttributes(&found, memory));
  return found.type == cudaMemoryTypeDevice && found.device == detail::selected_device();
}

/// warpgauge_bindings/_native.pyi describes the methods.
class CaseHandle {
 public:
  explicit CaseHandle(Case& described) : case_(described), state_(detail::state_of(described)) {
    state_.sets_up_each_stream = true;
    state_.declared_bytes = 0;  // Inputs need not be declared, so the buffers' sum would mislead.
  }

  void add_work(nb::object function) {
    case_.run(work_of(std::move(function), state_.own_host_seconds));
  }
  void add_reset(nb::object function) {
    case_.reset(work_of(std::move(function), state_.own_host_seconds));
  }

  void launch_once() try {
    const nb::gil_scoped_release unlocked;
    detail::launch_unchecked(state_);
  } catch (const CudaError& error) {
    throw Failure(error.what());
  }

  std::size_t borrow(BufferKind kind, Encoding encoding, std::size_t element_bytes,
                     std::size_t count, nb::object locate, const std::string& name) {
    const auto storage = std::make_shared<detail::Storage>(
        kind, detail::Element{encoding, element_bytes}, count, number_for(kind),
        [locate = hold(std::move(locate))] {
          // NOLINTNEXTLINE(performance-no-int-to-ptr)
          return reinterpret_cast<void*>(call<std::uintptr_t>(locate));
        });
    if (!name.empty()) storage->set_name(name);
    state_.owned.push_back(kind == BufferKind::inout ? restored_at_end(storage) : storage);
    state_.buffers.push_back(storage.get());
    if (storage->has_contents()) state_.inputs.push_back(storage->as_input());
    return state_.buffers.size() - 1;
  }

  void add_input(const std::string& name, bool declared, Encoding encoding,
                 std::size_t element_bytes, std::size_t count, std::uintptr_t address,
                 const std::optional<StridedArray>& other) {
    using Role = detail::Input::Role;
    // NOLINTNEXTLINE(performance-no-int-to-ptr)
    void* memory = reinterpret_cast<void*>(address);
    if (count == 0 || !is_on_this_card(memory)) return;
    detail::Input& input =
        state_.inputs.emplace_back(detail::Input{declared ? Role::declared : Role::presumed,
                                                 name,
                                                 memory,
                                                 {encoding, element_bytes},
                                                 count});
    if (!other || !tries_other_inputs()) return;
    const std::shared_ptr<void> values = detail::allocate_device(input.bytes().count);
    check(cudaDeviceSynchronize(), "the body");
    gather(*other, values.get());
    state_.owned.push_back(values);
    input.other = values.get();
  }

  void expect(std::size_t buffer, const StridedArray& expected, std::optional<double> absolute,
              std::optional<double> relative, std::optional<double> relative_norm,
              std::optional<nb::object> remake) {
    detail::Source source;
    source.on_device = [&](void* reference, cudaStream_t /*stream*/) {
      gather(expected, reference);
    };
    state_.expect(*state_.buffers.at(buffer), source, {absolute, relative, relative_norm});
    if (!remake || state_.unchecked) return;
    state_.expectations.back().remake = [remake = hold(std::move(*remake))](
                                            void* reference, cudaStream_t /*stream*/) {
      const auto values = call<StridedArray>(remake);
      check(cudaDeviceSynchronize(), "the reference");
      gather(values, reference);
    };
  }

  void add_real_argument(double value) { state_.real_arguments.push_back(value); }

  void digest(const std::string& name, Encoding encoding, std::size_t element_bytes,
              std::size_t count, std::uintptr_t address) const {
    // NOLINTNEXTLINE(performance-no-int-to-ptr)
    const void* memory = reinterpret_cast<const void*>(address);
    if (count != 0 && is_on_this_card(memory))
      detail::digest_output(state_, name, memory, {encoding, element_bytes}, count);
  }

  void set_pooled_memory(std::size_t peak_bytes, std::size_t leaked_bytes) {
    state_.pooled_memory = {peak_bytes, leaked_bytes};
  }

  void watch_first_launch(nb::object begin, nb::object end) {
    state_.memory_watch = {[begin = hold(std::move(begin))] { call(begin); },
                           [end = hold(std::move(end))] { return call<std::string>(end); }};
  }

  [[nodiscard]] bool checks() const { return !state_.unchecked; }
  [[nodiscard]] bool counts_memory() const {
    return state_.settings.trace || state_.settings.count_memory;
  }
  [[nodiscard]] bool tries_other_inputs() const {
    return state_.settings.other_inputs != detail::OtherInputs::never;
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
  void warn(const std::string& text) { state_.warn(text); }

  void close_with_configuration(nb::object object) {
    state_.owned.push_back(hold_and_close(std::move(object)));
  }

  nb::object keep_for_workload(const nb::object& make) {
    std::shared_ptr<void>& kept = state_.store.kept(state_.kept_objects++, typeid(CaseHandle));
    if (!kept) kept = hold_and_close(make());
    return *static_cast<nb::object*>(kept.get());
  }

  nb::object call_untimed(const nb::object& function) {
    const detail::TimeoutPause pause(state_.listener.pause_timeout);
    return function();
  }

  bool lend_memory() {
    if (!state_.store.allows_moving() || detail::under_sanitizer()) return false;
    state_.owned.push_back(LentMemory::get().lend_from(state_.store.placement()));
    state_.lent_regions = [] { return LentMemory::get().moving_regions(); };
    return true;
  }

 private:
  /// Results count in the order of expect() and output().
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
           nb::arg().none(), nb::arg().none())
      .def("add_input", &CaseHandle::add_input, nb::arg(), nb::arg(), nb::arg(), nb::arg(),
           nb::arg(), nb::arg(), nb::arg().none())
      .def("watch_first_launch", &CaseHandle::watch_first_launch)
      .def("add_real_argument", &CaseHandle::add_real_argument)
      .def("digest", &CaseHandle::digest)
      .def("set_pooled_memory", &CaseHandle::set_pooled_memory)
      .def("counts_memory", &CaseHandle::counts_memory)
      .def("checks", &CaseHandle::checks)
      .def("tries_other_inputs", &CaseHandle::tries_other_inputs)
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
