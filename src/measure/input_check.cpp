#include "measure/input_check.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <list>

#include "device/sanitizer.hpp"

namespace warpgauge::detail {
namespace {

std::vector<std::uint64_t> input_checksums(const CaseState& state) {
  std::vector<Bytes> ranges;
  ranges.reserve(state.inputs.size());
  for (const Input& input : state.inputs)
    ranges.push_back(input.role == Input::Role::initial ? Bytes{nullptr, 0} : input.bytes());
  return checksums(ranges, state.sums);
}

/// Of the outputs whose reference cannot be made again.
std::vector<std::uint64_t> output_checksums(const CaseState& state) {
  std::vector<Bytes> ranges;
  for (const Expectation& each : state.expectations) {
    if (!each.remake && each.result->bytes() != 0)
      ranges.push_back({each.result->memory(), each.result->bytes()});
  }
  return checksums(ranges, state.sums);
}

void warn_of_change(CaseState& state, const Input& input) {
  state.warn(
      fmt::format("the work changes buffer {}, which is an input, so later launches see "
                  "other data: declare it with inout()",
                  input.name));
  state.store_spoiled = true;
}

/// What goes wrong here may be the fault of the values, and so must not be a WrongOutput.
void launch_on_other_values(const CaseState& state, const Verifier& verifier) {
  verifier.poison(timed_stream());
  state.queue_reset(timed_stream());
  wait_for_device("the reset");
  state.queue_work(timed_stream());
  wait_for_device("the launch");
  const std::string overrun = verifier.find_overrun();
  if (!overrun.empty()) throw std::runtime_error(overrun);
}

/// An array that the work writes is its scratch, unless the output depends on what it held before.
void sort_out_written_arrays(CaseState& state, Verifier& verifier) {
  std::vector<Input>& inputs = state.inputs;
  const auto first_written = std::stable_partition(inputs.begin(), inputs.end(), [](auto& input) {
    return input.role != Input::Role::presumed || !input.written;
  });
  const std::vector<Input> written(first_written, inputs.end());
  inputs.erase(first_written, inputs.end());
  const auto matter = [&](const std::vector<Input>& arrays) {
    const OtherValues other(arrays, state.store.room_for_inputs(), state.sums);
    if (!other.differ()) return false;
    launch_on_other_values(state, verifier);
    verifier.queue_check(timed_stream());
    return !verifier.collect().text.empty();
  };
  if (written.empty() || !matter(written)) return;
  const auto read = std::find_if(written.begin(), written.end() - 1,
                                 [&](const Input& each) { return matter({each}); });
  warn_of_change(state, *read);
}

/// References for the inputs as they are now.
class RemadeReferences {
 public:
  explicit RemadeReferences(const CaseState& state) {
    for (const Expectation& each : state.expectations) {
      if (!each.remake) continue;
      const Storage& result = *each.result;
      Storage& twin = twins_.emplace_back(result.kind(), result.element(), result.view().count,
                                          result.number(), [&result] { return result.memory(); });
      twin.set_name(result.name());
      state.queue_reset(timed_stream());  // An in/out buffer is among the inputs.
      const TimeoutPause pause(state.listener.pause_timeout);
      Source source;
      source.on_device = each.remake;
      twin.set_reference(source);
      expectations_.push_back({&twin, each.criterion, true});
    }
  }

  [[nodiscard]] const std::vector<Expectation>& expectations() const { return expectations_; }

 private:
  std::list<Storage> twins_;
  std::vector<Expectation> expectations_;
};

void require_output_to_follow(CaseState& state, const Verifier& verifier,
                              const std::vector<std::uint64_t>& before) {
  const OtherValues other(changeable(state.inputs), state.store.room_for_inputs(), state.sums);
  if (!other.differ()) return;
  const RemadeReferences remade(state);
  launch_on_other_values(state, verifier);
  state.doubt(Doubt::none);

  Verifier of_other = verifier.with(remade.expectations());
  of_other.queue_check(timed_stream());
  if (const Mistake mistake = of_other.collect(); !mistake.text.empty())
    throw WrongOutput("wrong output on other input values: " + mistake.text);
  const std::vector<std::uint64_t> after = output_checksums(state);
  if (!std::equal(before.begin(), before.end(), after.begin(), std::not_equal_to<>())) {
    state.doubt(Doubt::unmoved_output);
    throw std::runtime_error("the output does not follow the inputs");
  }
}

// The sanitizer would report what other values make the work do.
bool tries_other_inputs(const CaseState& state) {
  return state.settings.other_inputs != OtherInputs::never && !under_sanitizer();
}

}  // namespace

void remember_inputs(CaseState& state) {
  const std::vector<std::uint64_t> now = input_checksums(state);
  for (std::size_t i = 0; i < now.size(); ++i) {
    Input& input = state.inputs[i];
    input.checksum = now[i];
    if (!input.first_checksum) input.first_checksum = now[i];
  }
}

void note_changed_inputs(CaseState& state) {
  const std::vector<std::uint64_t> now = input_checksums(state);
  for (std::size_t i = 0; i < now.size(); ++i) {
    Input& input = state.inputs[i];
    if (now[i] == input.checksum) continue;
    input.written = true;
    if (input.role == Input::Role::declared) warn_of_change(state, input);
  }
}

void launch_unchecked(CaseState& state) {
  wait_for_device("the body");  // It may have made its inputs on any stream.
  std::optional<OtherValues> other;
  if (!state.launched && tries_other_inputs(state) &&
      state.settings.other_inputs == OtherInputs::first) {
    state.doubt(Doubt::other_inputs);
    other.emplace(changeable(state.inputs), state.store.room_for_inputs(), state.sums);
  }
  state.queue_reset(timed_stream());
  remember_inputs(state);
  wait_for_device("the reset");
  state.queue_work(timed_stream());
  wait_for_device("the launch");
  note_changed_inputs(state);
  state.launched = true;
  state.doubt(Doubt::none);
}

void check_on_other_inputs(CaseState& state, Verifier& verifier) {
  if (!tries_other_inputs(state) || state.expectations.empty() || state.inputs.empty()) return;
  const std::vector<std::uint64_t> before = output_checksums(state);
  state.doubt(Doubt::other_inputs);
  sort_out_written_arrays(state, verifier);
  if (state.settings.other_inputs == OtherInputs::second)
    require_output_to_follow(state, verifier, before);
  state.doubt(Doubt::none);
}

}  // namespace warpgauge::detail
