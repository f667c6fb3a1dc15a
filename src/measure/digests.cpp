#include "measure/digests.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <cstring>

#include "device/content_kernels.hpp"

namespace warpgauge::detail {
namespace {

std::string type_name(Element element) {
  switch (element.encoding) {
    case Encoding::bfloat:
      return "bfloat16";
    case Encoding::e4m3:
      return "float8_e4m3";
    case Encoding::e5m2:
      return "float8_e5m2";
    case Encoding::ieee:
      return fmt::format("float{}", 8 * element.bytes);
    case Encoding::signed_integer:
      return fmt::format("int{}", 8 * element.bytes);
    default:
      return fmt::format("uint{}", 8 * element.bytes);
  }
}

/// A framework's arrays are found in no particular order.
std::string hash_of_inputs(const CaseState& state) {
  std::vector<Bytes> untouched;
  std::uint64_t hash = 0;
  for (const Input& input : state.inputs) {
    if (input.role == Input::Role::initial) untouched.push_back(input.bytes());
    hash += input.first_checksum.value_or(0);
  }
  for (const std::uint64_t each : checksums(untouched, state.sums)) hash += each;
  for (const double number : state.real_arguments) {
    std::uint64_t bits = 0;
    std::memcpy(&bits, &number, sizeof(bits));
    hash = 31 * hash + bits;
  }
  return fmt::format("{:016x}", hash);
}

}  // namespace

void digest_output(const CaseState& state, const std::string& name, const void* memory,
                   Element element, std::size_t count) {
  if (element.encoding == Encoding::opaque || count == 0) return;
  auto* on_device = static_cast<DigestSums*>(state.sums.at_least(sizeof(DigestSums)));
  queue_fill(on_device, 0, sizeof(DigestSums), timed_stream());
  queue_digest(memory, element, count, on_device);
  DigestSums sums{};
  copy_to_host(&sums, on_device, sizeof(sums), "an output's digest");
  if (!std::isfinite(sums.sum_of_squares)) return;

  const auto size = static_cast<double>(count);
  Digest digest{name,
                type_name(element),
                count,
                fmt::format("{:016x}", sums.values_hash),
                sums.not_finite,
                sums.sum / size,
                std::sqrt(sums.sum_of_squares / size),
                {},
                {sums.last_values, sums.last_values + std::min(count, DigestSums::kLastValues)}};
  for (const double sum : sums.sketch) digest.sketch.push_back(sum / std::sqrt(size));
  state.outcome.outputs.push_back(std::move(digest));
}

void digest_unchecked_buffers(const CaseState& state) {
  for (const Storage* buffer : state.buffers) {
    if (buffer->kind() == BufferKind::input || buffer->kind() == BufferKind::scratch) continue;
    if (state.is_checked(*buffer)) continue;
    digest_output(state, buffer->name(), buffer->memory(), buffer->element(), buffer->view().count);
  }
  if (!state.outcome.outputs.empty()) state.outcome.inputs_hash = hash_of_inputs(state);
}

}  // namespace warpgauge::detail
