#include "runner/doubts.hpp"

#include <utility>

namespace warpgauge::detail {
namespace {

std::string first_line(const std::string& text) {
  return text.substr(0, text.find('\n'));
}

}  // namespace

Row Doubts::settle(const Configuration& configuration, RunSettings settings,
                   const MeasureOnce& measure) {
  Lesson lesson{settings.other_inputs};
  const auto known = lessons_.find(configuration.definition);
  if (known != lessons_.end() && settings.other_inputs != OtherInputs::never)
    lesson = known->second;
  settings.other_inputs = lesson.other_inputs;

  // Each try gives up the setting that raised the doubt, so none comes twice.
  std::string timer_fallback;
  bool learnt = false;
  Row row = measure(settings, false).value_or(Row());
  while (row.doubt != Doubt::none) {
    if (row.doubt == Doubt::graph_timer) {
      timer_fallback = first_line(row.message);
      settings.timer = Timer::events;
    } else if (row.doubt == Doubt::unmoved_output) {
      lesson = {OtherInputs::first};
    } else {
      lesson = {OtherInputs::never, "checked on one set of inputs, since other values gave: " +
                                        first_line(row.message)};
    }
    const bool afresh =
        std::exchange(settings.other_inputs, lesson.other_inputs) != lesson.other_inputs;
    std::optional<Row> next = measure(settings, afresh);
    if (!next) break;
    row = std::move(*next);
    learnt = learnt || afresh;
  }
  if (learnt && row.status == Status::measured)
    lessons_.insert_or_assign(configuration.definition, lesson);
  row.timer_fallback = timer_fallback;
  if (!lesson.warning.empty()) row.warnings.push_back(lesson.warning);
  return row;
}

}  // namespace warpgauge::detail
