#include "measure/verification.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "device/element_kernels.hpp"

namespace warpgauge::detail {
namespace {

// NaN in every real type, then NaN or nearly the largest value.
constexpr int kFirstPoison = 0xff;
constexpr int kSecondPoison = 0x7f;

std::vector<unsigned char> fetch(const void* buffer, std::size_t index, Element element) {
  std::vector<unsigned char> bytes(element.bytes);
  WARPGAUGE_CHECK(cudaMemcpy(bytes.data(), static_cast<const char*>(buffer) + index * bytes.size(),
                             bytes.size(), cudaMemcpyDeviceToHost));
  return bytes;
}

void warn_once(Outcome& outcome, const std::string& warning) {
  auto& warnings = outcome.warnings;
  if (std::count(warnings.begin(), warnings.end(), warning) == 0) warnings.push_back(warning);
}

}  // namespace

Tolerance default_tolerance(Element element) {
  if (element.encoding == Encoding::bfloat) return {1e-3, 1.6e-2};
  if (element.encoding != Encoding::ieee) return {};
  if (element.bytes == 2) return {1e-4, 2e-3};
  return element.bytes == 4 ? Tolerance{1e-6, 1e-5} : Tolerance{1e-14, 1e-12};
}

Verifier::Verifier() : tally_(allocate_device(sizeof(Comparison))), poison_byte_(kFirstPoison) {}

void Verifier::poison(const CaseState& state) {
  for (const Storage* buffer : state.buffers) {
    if (buffer->kind() == BufferKind::output) buffer->fill_bytes(poison_byte_);
  }
}

void Verifier::choose_poison(bool first_launch) {
  poison_byte_ = first_launch ? kFirstPoison : kSecondPoison;
}

std::string Verifier::find_mistake(const CaseState& state) {
  for (const auto& [result, tolerance, number] : state.expectations) {
    if (result->reference() == nullptr) {
      throw std::invalid_argument("declare every input before the first expect()");
    }
    const StorageView& view = result->view();
    const Element element = result->element();
    const Comparison found = compare(view.device, result->reference(), element, view.count,
                                     tolerance, state.nan_equals_nan, tally_.get());
    if (found.rejects_zeros == 0 && view.count != 0) {
      warn_once(state.outcome, fmt::format("all zeros would pass the check of buffer {}: tighten "
                                           "its tolerance, or change the inputs",
                                           number));
    }
    if (found.wrong == 0) continue;

    const auto actual = fetch(view.device, found.first_wrong, element);
    const auto expected = fetch(result->reference(), found.first_wrong, element);
    const bool unwritten = result->kind() == BufferKind::output &&
                           std::all_of(actual.begin(), actual.end(),
                                       [&](unsigned char byte) { return byte == poison_byte_; });
    return fmt::format(
        "buffer {} at index {} is {}{}, expected {} ({} wrong of {})", number, found.first_wrong,
        element_text(actual.data(), element), unwritten ? " (never written)" : "",
        element_text(expected.data(), element), found.wrong,
        element.encoding == Encoding::opaque ? fmt::format("{} bytes", result->bytes())
                                             : std::to_string(view.count));
  }
  return {};
}

}  // namespace warpgauge::detail
