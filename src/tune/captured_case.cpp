#include "tune/captured_case.hpp"

#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <fmt/format.h>

#include <algorithm>
#include <future>
#include <regex>

#include "launch/compile/signature.hpp"
#include "measure/case_state.hpp"
#include "tune/runtime_benchmark.hpp"

namespace warpgauge::detail {
namespace {

struct ArrayBytes {
  std::string before;
  std::optional<std::string> after;
};

// Vectors and arrays count as their elements, and whatever is unknown as bytes.
template <typename F>
void with_element_type(const std::string& pointer_type, F visit) {
  static const std::regex decoration(R"(\b(const|volatile|(__)?restrict(__)?)\b|[*() ]|\[\d+\])");
  const std::string type = std::regex_replace(pointer_type, decoration, "");
  const auto is = [&](std::initializer_list<const char*> names) {
    return std::count(names.begin(), names.end(), type) != 0;
  };
  static const std::regex reals(R"((?:.*::complex<)?(float|double)(?:[1-4](?:_\d+a)?|>)?)");
  if (std::smatch real; std::regex_match(type, real, reals)) {
    return real[1] == "float" ? visit(Type<float>{}) : visit(Type<double>{});
  }
  if (is({"__half", "half", "__half2", "half2"})) return visit(Type<__half>{});
  if (is({"__nv_bfloat16", "__nv_bfloat162"})) return visit(Type<__nv_bfloat16>{});
  if (is({"short"})) return visit(Type<std::int16_t>{});
  if (is({"unsignedshort"})) return visit(Type<std::uint16_t>{});
  if (is({"int"})) return visit(Type<std::int32_t>{});
  if (is({"unsignedint"})) return visit(Type<std::uint32_t>{});
  if (is({"long", "longlong"})) return visit(Type<std::int64_t>{});
  if (is({"unsignedlong", "unsignedlonglong"})) return visit(Type<std::uint64_t>{});
  visit(Type<std::uint8_t>{});
}

// Side by side, because checking a file's hash takes longer than measuring a configuration.
std::vector<ArrayBytes> read_arrays(const Capture& capture) {
  const auto start = [](const std::optional<BufferFile>& file) {
    return file ? std::async(std::launch::async, [&] { return file->read(); })
                : std::future<std::string>();
  };
  std::vector<std::pair<std::future<std::string>, std::future<std::string>>> reads;
  reads.reserve(capture.arguments.size());
  for (const CapturedArgument& argument : capture.arguments) {
    reads.emplace_back(start(argument.contents), start(argument.reference));
  }
  std::vector<ArrayBytes> arrays(reads.size());
  for (std::size_t i = 0; i < reads.size(); ++i) {
    if (reads[i].first.valid()) arrays[i].before = reads[i].first.get();
    if (reads[i].second.valid()) arrays[i].after = reads[i].second.get();
  }
  return arrays;
}

auto copy_of(const std::string& bytes) {
  return on_device([&bytes](void* device, cudaStream_t /*stream*/) {
    return cudaMemcpy(device, bytes.data(), bytes.size(), cudaMemcpyHostToDevice);
  });
}

template <typename T>
AskedCheck check_for(const CaptureTolerance& asked) {
  return std::is_integral_v<T> ? AskedCheck{} : AskedCheck{asked.absolute, asked.relative};
}

}  // namespace

std::vector<std::string> check_arrays(const Capture& capture, const CaptureTolerance& tolerance) {
  std::vector<std::string> warnings;
  const std::vector<ArrayBytes> arrays = read_arrays(capture);
  for (std::size_t i = 0; i < arrays.size(); ++i) {
    const CapturedArgument& argument = capture.arguments[i];
    if (!argument.contents) continue;
    const std::size_t bytes = arrays[i].before.size();
    with_element_type(argument.type, [&](auto type) {
      if (bytes % sizeof(type_of<decltype(type)>) != 0 ||
          (arrays[i].after && arrays[i].after->size() != bytes)) {
        throw std::invalid_argument(
            fmt::format("{}: its {} bytes do not fit the type {} or the reference's length",
                        argument.contents->path.string(), bytes, argument.type));
      }
      if (std::is_integral_v<type_of<decltype(type)>> && argument.reference &&
          (tolerance.absolute || tolerance.relative)) {
        warnings.push_back(
            fmt::format("no tolerance applies to {}, which must match exactly", argument.type));
      }
    });
  }
  if (std::none_of(arrays.begin(), arrays.end(),
                   [](const ArrayBytes& array) { return array.after.has_value(); })) {
    warnings.emplace_back(
        "the captured launch changed no array, so a kernel that does nothing would pass");
  }
  return warnings;
}

void describe_capture(Case& c, const Capture& capture, const CaptureTolerance& tolerance) {
  const std::vector<ArrayBytes>& arrays = c.once([&] { return read_arrays(capture); });
  const auto values = std::make_shared<std::vector<std::string>>();
  std::vector<std::function<void()>> expectations;  // they must follow every input
  CaseState& state = state_of(c);
  double bytes = 0;
  for (std::size_t i = 0; i < arrays.size(); ++i) {
    const CapturedArgument& argument = capture.arguments[i];
    const ArrayBytes& array = arrays[i];
    values->push_back(argument.scalar);
    if (!argument.contents) continue;
    bytes += static_cast<double>(array.before.size());
    with_element_type(argument.type, [&](auto type) {
      using T = type_of<decltype(type)>;
      const std::size_t count = array.before.size() / sizeof(T);
      const bool read_only = !array.after && points_to_const(argument.type);
      const Buffer<T> buffer = read_only ? c.input<T>(count, copy_of(array.before))
                                         : c.inout<T>(count, copy_of(array.before));
      const void* address = buffer.data();
      values->back().assign(reinterpret_cast<const char*>(&address), sizeof(address));
      if (read_only) return;
      expectations.emplace_back([&state, &array, &tolerance, result = state.buffers.back()] {
        state.expect(*result, source_of<T>(copy_of(array.after ? *array.after : array.before)),
                     check_for<T>(tolerance));
      });
    });
  }
  for (const auto& expect : expectations) expect();
  c.bytes(bytes);

  std::vector<ArgumentSlot> slots;
  std::vector<void*> addresses;
  for (std::string& value : *values) {
    slots.push_back({value.data(), value.size(), ArgumentKind::other});
    addresses.push_back(value.data());
  }
  RuntimeLaunch::add_captured(c, *capture.spec, capture.problem_size,
                              {nullptr, slots.data(), addresses.data(), slots.size()}, values);
}

}  // namespace warpgauge::detail
