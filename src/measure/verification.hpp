// Checks what a configuration's work did to its buffers.
#pragma once

#include <string>
#include <vector>

#include "measure/case_state.hpp"

namespace warpgauge::detail {

/// A few units in the last place for reals; none for integers.
Tolerance default_tolerance(Element element);

struct Mistake {
  /// Describes the first wrong element. Empty if every launch was right.
  std::string text;
  std::size_t wrong_launches = 0;
  std::size_t launches = 0;
};

class Verifier {
 public:
  /// Uses `tallies` for as long as it lives.
  Verifier(const CaseState& state, Scratch& tallies);

  /// Queues poison into every output.
  void poison(gpu::Stream stream) const;
  /// The first launch gets one poison and later ones another: an integer's right value may equal
  /// one.
  void change_poison();
  /// Queues a comparison of each expected buffer with its reference.
  void queue_check(gpu::Stream stream) const;
  /// Waits for the checks queued since the last call. Adds to the outcome's warnings.
  Mistake collect();

  /// Describes a write just outside a buffer, or gives nothing.
  [[nodiscard]] std::string find_overrun() const;
  /// Notes the inputs' contents.
  void remember_inputs();
  /// Warns of each input that differs from what was remembered. Returns whether any does.
  bool warn_of_changed_inputs();

 private:
  [[nodiscard]] std::string describe(const Expectation& expectation, const Findings& found) const;
  [[nodiscard]] std::vector<std::uint64_t> input_checksums() const;
  void clear_tallies() const;

  const CaseState& state_;
  Tally* tallies_;
  int poison_byte_;
  std::vector<std::uint64_t> input_checksums_;
};

}  // namespace warpgauge::detail
