// Checks what a configuration's work did to its buffers.
#pragma once

#include <stdexcept>
#include <string>
#include <vector>

#include "device/comparison_kernels.hpp"
#include "measure/case_state.hpp"

namespace warpgauge::detail {

struct WrongOutput : std::runtime_error {
  using std::runtime_error::runtime_error;
};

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
  /// One for other expectations, and no more of them. The two share their tallies, so collect from
  /// the one before the other checks.
  [[nodiscard]] Verifier with(const std::vector<Expectation>& expectations) const;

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

 private:
  [[nodiscard]] std::string describe(const Expectation& expectation, const Findings& found) const;
  void clear_tallies() const;

  const CaseState& state_;
  const std::vector<Expectation>* expectations_;
  Tally* tallies_;
  int poison_byte_;
};

}  // namespace warpgauge::detail
