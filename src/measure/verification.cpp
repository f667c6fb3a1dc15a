#include "measure/verification.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "measure/guards.hpp"

namespace warpgauge::detail {
namespace {

// NaN in every real type, then NaN or nearly the largest value.
constexpr int kFirstPoison = 0xff;
constexpr int kSecondPoison = 0x7f;

std::vector<unsigned char> fetch(const void* buffer, std::size_t index, Element element) {
  std::vector<unsigned char> bytes(element.bytes);
  copy_to_host(bytes.data(), static_cast<const char*>(buffer) + index * bytes.size(), bytes.size());
  return bytes;
}

}  // namespace

Verifier::Verifier(const CaseState& state, Scratch& tallies)
    : state_(state),
      expectations_(&state.expectations),
      tallies_(static_cast<Tally*>(tallies.at_least(state.expectations.size() * sizeof(Tally)))),
      poison_byte_(kFirstPoison) {
  for (const Expectation& expectation : state.expectations) {
    if (expectation.result->reference() == nullptr) {
      throw std::invalid_argument("declare every input before the first expect()");
    }
  }
  clear_tallies();
}

Verifier Verifier::with(const std::vector<Expectation>& expectations) const {
  Verifier other = *this;
  other.expectations_ = &expectations;
  return other;
}

void Verifier::clear_tallies() const {
  if (expectations_->empty()) return;
  queue_fill(tallies_, 0, expectations_->size() * sizeof(Tally), timed_stream());
}

void Verifier::poison(gpu::Stream stream) const {
  for (const Storage* buffer : state_.buffers) {
    if (buffer->kind() == BufferKind::output) buffer->fill_bytes(poison_byte_, stream);
  }
}

void Verifier::change_poison() {
  poison_byte_ = kSecondPoison;
}

void Verifier::queue_check(gpu::Stream stream) const {
  Tally* tally = tallies_;
  for (const Expectation& each : *expectations_) {
    const Storage& result = *each.result;
    queue_comparison({result.memory(), result.reference(), result.element(), result.view().count,
                      each.criterion, state_.nan_equals_nan || each.of_other_inputs},
                     tally++, stream);
  }
}

Mistake Verifier::collect() {
  Mistake mistake;
  const Tally* tally = tallies_;
  for (const Expectation& expectation : *expectations_) {
    Findings found{};
    copy_to_host(&found, &tally++->findings, sizeof(found), "the output check");
    if (found.launches != 0 && found.rejects_zeros == 0 && expectation.result->view().count != 0 &&
        !expectation.of_other_inputs) {
      state_.warn(
          fmt::format("all zeros would pass the check of buffer {}: tighten "
                      "its tolerance, or change the inputs",
                      expectation.result->name()));
    }
    mistake.launches = found.launches;
    if (found.wrong_launches != 0 && mistake.text.empty()) {
      mistake = {describe(expectation, found), found.wrong_launches, found.launches};
    }
  }
  clear_tallies();
  return mistake;
}

std::string Verifier::describe(const Expectation& expectation, const Findings& found) const {
  const Storage& result = *expectation.result;
  if (found.wrong_elements == 0) {
    return fmt::format("buffer {} is off by {:.3g} of the reference's norm, and {:.3g} is allowed",
                       result.name(), found.relative_norm,
                       expectation.criterion.relative_norm.value_or(0));
  }
  const Element element = result.element();
  const unsigned char* actual = found.first_wrong_value;
  const auto expected = fetch(result.reference(), found.first_wrong, element);
  const bool unwritten =
      result.kind() == BufferKind::output &&
      std::all_of(actual, actual + std::min(element.bytes, Findings::kShownBytes),
                  [&](unsigned char byte) { return byte == poison_byte_; });
  const std::string value = element_text(actual, element);
  // Only expect() made a borrowed array an output, so its owner may not know of the poison.
  const bool maybe_read = result.borrowed() && (unwritten || value.find("nan") != value.npos);
  return fmt::format(
      "buffer {} at index {} is {}{}, expected {} ({} wrong of {}){}", result.name(),
      found.first_wrong, value, unwritten ? " (never written)" : "",
      element_text(expected.data(), element), found.wrong_elements,
      element.encoding == Encoding::opaque ? fmt::format("{} bytes", result.bytes())
                                           : std::to_string(result.view().count),
      maybe_read ? "; if the work reads it, declare it with inout() or zeroed()" : "");
}

std::string Verifier::find_overrun() const {
  for (const Storage* buffer : state_.buffers) {
    if (buffer->borrowed()) continue;
    const auto offset = find_damage(buffer->view().device, buffer->bytes(), buffer->number());
    if (!offset) continue;
    const auto size = static_cast<std::ptrdiff_t>(buffer->element().bytes);
    const std::ptrdiff_t index = *offset < 0 ? (*offset + 1) / size - 1 : *offset / size;
    return fmt::format(
        "the work wrote {} buffer {}, at index {} of its {} elements (byte offset {})",
        *offset < 0 ? "before the start of" : "past the end of", buffer->name(), index,
        buffer->view().count, index * size);
  }
  return {};
}

}  // namespace warpgauge::detail
