// What one configuration does: its buffers, its work and its expected output.
#pragma once

#include <array>
#include <cstddef>
#include <functional>
#include <memory>
#include <optional>
#include <random>
#include <string>
#include <tuple>
#include <type_traits>
#include <typeinfo>
#include <utility>
#include <vector>

#include <warpgauge/buffer.hpp>
#include <warpgauge/detail/element.hpp>
#include <warpgauge/parameters.hpp>
#include <warpgauge/shape.hpp>
#include <warpgauge/work.hpp>

namespace warpgauge {

/// Seeded by the buffer's position in the body, so every process sees the same inputs.
using Random = std::mt19937_64;

/// Random values from `low` up to `high`; integers never reach `high`.
struct Uniform {
  double low;
  double high;
};

/// An element passes when |actual - expected| <= absolute + relative × |expected|.
struct Tolerance {
  double absolute = 0;
  double relative = 0;
};

/// A whole buffer passes when ‖actual - expected‖ <= limit × ‖expected‖, in the Euclidean norm. It
/// suits matrix products, where an element near zero has a large relative error.
struct RelativeNorm {
  explicit RelativeNorm(double largest) : limit(largest) {}
  double limit;
};

namespace detail {

struct Criterion {
  Tolerance tolerance;
  /// Where set, it replaces the tolerance.
  std::optional<double> relative_norm;
};

struct CaseState;
struct RuntimeLaunch;
CaseState& state_of(Case& described);

enum class BufferKind { input, inout, output, zeroed, scratch };

/// Writes elements [first, first + count) to host memory. Pieces are asked for in order.
using Producer = std::function<void(void* elements, std::size_t first, std::size_t count, Random&)>;

/// Where a buffer's or a reference's contents come from. With nothing set: the type's own Uniform.
struct Source {
  std::optional<Uniform> uniform;
  Producer pieces;
  std::function<void(void* host)> whole;
  std::function<void(void* device, gpu::Stream)> on_device;
};

/// Writes the references of several buffers at once, each into zeroed memory.
struct JointSource {
  bool on_device;
  std::function<void(void* const* references, gpu::Stream)> write;
};

template <typename T, typename F>
Source per_element(F element) {
  Source source;
  source.pieces = [element = std::move(element)](void* elements, std::size_t first,
                                                 std::size_t count,
                                                 [[maybe_unused]] Random& random) mutable {
    T* out = static_cast<T*>(elements);
    for (std::size_t i = 0; i < count; ++i) {
      if constexpr (std::is_invocable_v<F&, std::size_t, Random&>) {
        out[i] = static_cast<T>(element(first + i, random));
      } else {
        out[i] = static_cast<T>(element(first + i));
      }
    }
  };
  return source;
}

template <typename F>
struct OnHost {
  F write;
};

template <typename F>
struct OnDevice {
  F write;
};

template <typename T, typename F>
Source source_of(F element) {
  return per_element<T>(std::move(element));
}

template <typename T>
Source source_of(Uniform range) {
  static_assert(element_of<T>().encoding != Encoding::opaque,
                "only numbers can be drawn at random");
  return {range, {}, {}, {}};
}

template <typename T, typename F>
Source source_of(OnHost<F> host) {
  return {{}, {}, [host](void* elements) mutable { host.write(static_cast<T*>(elements)); }, {}};
}

template <typename T, typename F>
Source source_of(OnDevice<F> device) {
  return {{}, {}, {}, [device](void* elements, gpu::Stream stream) mutable {
            Work([&] { return device.write(static_cast<T*>(elements), stream); })(stream);
          }};
}

template <typename... T, typename F, std::size_t... I>
JointSource joint_source_of(OnHost<F> host, std::index_sequence<I...> /*places*/) {
  return {false, [host](void* const* references, gpu::Stream /*stream*/) mutable {
            host.write(static_cast<T*>(references[I])...);
          }};
}

template <typename... T, typename F, std::size_t... I>
JointSource joint_source_of(OnDevice<F> device, std::index_sequence<I...> /*places*/) {
  return {true, [device](void* const* references, gpu::Stream stream) mutable {
            Work([&] { return device.write(static_cast<T*>(references[I])..., stream); })(stream);
          }};
}

}  // namespace detail

/// Contents written all at once into zeroed host memory: `write(T* host)`.
template <typename F>
detail::OnHost<F> on_host(F write) {
  return {std::move(write)};
}

/// Contents written into zeroed device memory: `write(T* device, gpu::Stream)`.
template <typename F>
detail::OnDevice<F> on_device(F write) {
  return {std::move(write)};
}

/// The body of a benchmark gets a Case once per configuration and process, and describes the work;
/// the harness runs it after the body has returned.
///
/// Inputs and references are made once per workload, and again only if their size changes.
/// `contents` below is a Uniform, on_host(...), on_device(...), or a function of the index and
/// optionally a Random&.
class Case {
 public:
  explicit Case(detail::CaseState& state) : state_(&state) {}

  template <typename T = std::int64_t>
  [[nodiscard]] T get(std::string_view axis) const {
    return parameters().get<T>(axis);
  }
  [[nodiscard]] const Parameters& parameters() const;
  [[nodiscard]] const gpu::DeviceProperties& device() const;

  /// From the axis `block`, or from `block_x`, `block_y` and `block_z`.
  [[nodiscard]] dim3 block() const;
  /// block(), and a grid with at least one thread for each of x × y × z items.
  [[nodiscard]] Shape cover(std::size_t x, std::size_t y = 1, std::size_t z = 1) const;
  /// block(), and ceil(n / (block × items_per_thread)) blocks.
  [[nodiscard]] Shape cover_items(std::size_t n, std::size_t items_per_thread) const;

  /// Read-only. Random unless `contents` is given: reals in [-1, 1), integers in [0, 100).
  template <typename T>
  Buffer<T> input(std::size_t count) {
    return buffer<T>(detail::BufferKind::input, count, random<T>());
  }
  template <typename T, typename Contents>
  Buffer<T> input(std::size_t count, Contents contents) {
    return buffer<T>(detail::BufferKind::input, count, detail::source_of<T>(std::move(contents)));
  }
  /// Like an input, but restored before every sample.
  template <typename T>
  Buffer<T> inout(std::size_t count) {
    return buffer<T>(detail::BufferKind::inout, count, random<T>());
  }
  template <typename T, typename Contents>
  Buffer<T> inout(std::size_t count, Contents contents) {
    return buffer<T>(detail::BufferKind::inout, count, detail::source_of<T>(std::move(contents)));
  }
  /// Poisoned before every checked launch, so the work must write all of it.
  template <typename T>
  Buffer<T> output(std::size_t count) {
    return buffer<T>(detail::BufferKind::output, count, {});
  }
  /// Zeroed before every sample: histograms, atomic sums, counters.
  template <typename T>
  Buffer<T> zeroed(std::size_t count) {
    return buffer<T>(detail::BufferKind::zeroed, count, {});
  }
  /// Zeroed once per configuration, and left out of the bandwidth.
  template <typename T = std::byte>
  Buffer<T> scratch(std::size_t count) {
    return buffer<T>(detail::BufferKind::scratch, count, {});
  }
  /// An object made once per workload, such as a library handle. It is made again after a
  /// configuration that built a graph, which would hold that configuration's launches.
  template <typename F>
  auto& once(F make) {
    using T = decltype(make());
    return *static_cast<T*>(keep(typeid(F), [&] { return std::shared_ptr<void>(new T(make())); }));
  }

  /// Adds a kernel launch to the timed work. An empty grid launches nothing.
  template <typename... Params, typename... Args>
  void launch(void (*kernel)(Params...), const Shape& shape, Args&&... args) {
    static_assert(sizeof...(Params) == sizeof...(Args),
                  "the kernel takes another number of arguments");
    const auto values = std::make_shared<std::tuple<Params...>>(std::forward<Args>(args)...);
    // Const, or the braces below would make a list of the two iterators.
    const auto addresses = std::apply(
        [](auto&... value) { return std::array<void*, sizeof...(Params)>{&value...}; }, *values);
    std::apply([&](const auto&... value) { (note_argument(value), ...); }, *values);
    add_launch(reinterpret_cast<const void*>(kernel), shape, {addresses.begin(), addresses.end()},
               values);
  }
  /// Adds any callable to the timed work. It runs after the body returns: capture by value.
  void run(Work work);
  /// Names the kernel that run() launches, for its resources, limits and shared memory opt-in.
  template <typename... Params>
  void describe(void (*kernel)(Params...), const Shape& shape) {
    add_kernel(reinterpret_cast<const void*>(kernel), shape);
  }
  /// Adds untimed work before every sample, ahead of the cache flush. Capture by value.
  void reset(Work work);

  /// What `result` must hold after the work. Types other than numbers are compared byte by byte.
  template <typename T, typename Contents>
  void expect(const Buffer<T>& result, Contents contents, std::optional<Tolerance> tolerance = {}) {
    add_expectation(*result.view_->owner, detail::source_of<T>(std::move(contents)),
                    criterion(tolerance));
  }
  template <typename T, typename Contents>
  void expect(const Buffer<T>& result, Contents contents, RelativeNorm norm) {
    add_expectation(*result.view_->owner, detail::source_of<T>(std::move(contents)),
                    criterion(norm));
  }
  /// One reference for several results: on_host(write) or on_device(write), where `write` takes a
  /// pointer for each. `check` is a Tolerance or a RelativeNorm, for all of them.
  template <typename... T, typename Contents, typename Check = std::optional<Tolerance>>
  void expect(const std::tuple<Buffer<T>...>& results, Contents contents, Check check = {}) {
    add_expectations(
        std::apply(
            [](const auto&... each) { return std::vector<detail::Storage*>{each.view_->owner...}; },
            results),
        detail::joint_source_of<T...>(std::move(contents), std::index_sequence_for<T...>{}),
        criterion(check));
  }

  /// Bytes moved by one run of the work. By default: every buffer once, in/out twice, no scratch.
  void bytes(double count);
  /// Floating-point operations in one run, for FLOP/s.
  void flops(double count);
  /// Items in one run, for items/s.
  void items(double count);
  void counter(const std::string& name, double value);
  /// Leaves the body, and records the configuration as skipped.
  [[noreturn]] static void skip(const std::string& reason);

 private:
  friend struct detail::RuntimeLaunch;
  friend detail::CaseState& detail::state_of(Case& described);

  template <typename T>
  static detail::Source random() {
    static_assert(detail::element_of<T>().encoding != detail::Encoding::opaque,
                  "only numbers can be drawn at random: pass the contents");
    return {};
  }

  static std::optional<detail::Criterion> criterion(std::optional<Tolerance> tolerance) {
    if (!tolerance) return std::nullopt;
    return detail::Criterion{*tolerance, std::nullopt};
  }
  static std::optional<detail::Criterion> criterion(RelativeNorm norm) {
    return detail::Criterion{{}, norm.limit};
  }

  template <typename T>
  Buffer<T> buffer(detail::BufferKind kind, std::size_t count, const detail::Source& source) {
    return Buffer<T>(acquire(kind, detail::element_of<T>(), count, source));
  }

  template <typename T>
  void note_argument([[maybe_unused]] const T& value) {
    if constexpr (std::is_floating_point_v<T>) add_real_argument(value);
  }

  void add_real_argument(double value);
  const detail::StorageView& acquire(detail::BufferKind kind, detail::Element element,
                                     std::size_t count, const detail::Source& source);
  void* keep(const std::type_info& maker, const std::function<std::shared_ptr<void>()>& make);
  void add_kernel(const void* kernel, const Shape& shape);
  void add_launch(const void* kernel, const Shape& shape, std::vector<void*> arguments,
                  const std::shared_ptr<void>& argument_owner);
  void add_expectation(detail::Storage& result, const detail::Source& source,
                       std::optional<detail::Criterion> asked);
  void add_expectations(const std::vector<detail::Storage*>& results,
                        const detail::JointSource& source, std::optional<detail::Criterion> asked);

  detail::CaseState* state_;
};

}  // namespace warpgauge
