#include <warpgauge/launch/wisdom.hpp>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <tuple>

#include "launch/support/environment.hpp"
#include "launch/wisdom/file.hpp"

namespace warpgauge {
namespace {

using detail::add_directories;
using detail::WisdomRecord;
using Size = std::array<std::int64_t, 3>;

WisdomMatch match_of(const WisdomRecord& record, const WisdomQuery& query) {
  if (record.device_name == query.device_name) return WisdomMatch::same_gpu;
  const bool same_architecture =
      query.compute_capability != 0 && record.compute_capability == query.compute_capability;
  return same_architecture ? WisdomMatch::same_architecture : WisdomMatch::other_gpu;
}

/// The product over the axes of the larger extent over the smaller, so that shape counts as well
/// as volume.
double ratio_between(const Size& a, const Size& b) {
  constexpr double kEmptyExtent = 0.5;
  double ratio = 1;
  for (std::size_t axis = 0; axis < a.size(); ++axis) {
    const double first = std::max(static_cast<double>(a[axis]), kEmptyExtent);
    const double second = std::max(static_cast<double>(b[axis]), kEmptyExtent);
    ratio *= std::max(first, second) / std::min(first, second);
  }
  return ratio;
}

bool known_to_differ(const std::string& hash, const std::string& other) {
  return !hash.empty() && !other.empty() && hash != other;
}

/// Null when nothing is known to have changed.
const char* changed_part(const WisdomRecord& record, const WisdomQuery& query) {
  if (known_to_differ(record.source_hash, query.source_hash)) return "source";
  return known_to_differ(record.headers_hash, query.headers_hash) ? "headers" : nullptr;
}

/// Lowest is best.
auto rank_of(const WisdomRecord& record, const WisdomQuery& query) {
  return std::make_tuple(match_of(record, query),
                         ratio_between(record.problem_size, query.problem_size),
                         changed_part(record, query) != nullptr, record.objective, record.line);
}

std::string size_text(const Size& size) {
  const int axes = size[2] != 1 ? 3 : size[1] != 1 ? 2 : 1;
  return fmt::format("{}", fmt::join(size.begin(), size.begin() + axes, "x"));
}

std::string explain(const WisdomRecord& record, const WisdomQuery& query) {
  std::string text;
  for (const Setting& setting : record.configuration) {
    text += fmt::format("{}={}, ", setting.axis, setting.value.text());
  }
  const WisdomMatch match = match_of(record, query);
  text += fmt::format("tuned on {} ({}) at size {} ", record.device_name,
                      match == WisdomMatch::same_gpu            ? "the same GPU"
                      : match == WisdomMatch::same_architecture ? "the same architecture"
                                                                : "another GPU",
                      size_text(record.problem_size));
  if (record.problem_size == query.problem_size) return text + "(the same size)";
  return text + fmt::format("(the nearest to {})", size_text(query.problem_size));
}

}  // namespace

struct Wisdom::Contents {
  Contents(const std::string& key, const std::vector<std::string>& directories) {
    const std::string name = detail::wisdom_file_name(key);
    for (const std::string& directory : directories) {
      const std::filesystem::path path = detail::wisdom_path(directory, key);
      if (auto found = detail::read_wisdom_file(path, key, warnings)) {
        file = path.string();
        records = std::move(*found);
        why_empty = file + " has no records";
        return;
      }
    }
    why_empty = fmt::format("no {}{} in '{}'", warnings.empty() ? "" : "valid ", name,
                            fmt::join(directories, "', '"));
  }

  std::string file;
  std::vector<WisdomRecord> records;
  std::string why_empty;
  std::vector<std::string> warnings;
};

Wisdom Wisdom::load(const std::string& key) {
  std::vector<std::string> directories;
  add_directories("WARPGAUGE_WISDOM", directories);
  directories.emplace_back(".");
  add_directories("KERNEL_LAUNCHER_WISDOM", directories);
  return Wisdom(std::make_shared<Contents>(key, directories));
}

Wisdom Wisdom::load(const std::string& key, const std::string& directory) {
  return Wisdom(std::make_shared<Contents>(key, std::vector{directory}));
}

const std::vector<std::string>& Wisdom::warnings() const {
  return contents_->warnings;
}

WisdomChoice Wisdom::select(const WisdomQuery& query) const {
  std::vector<const WisdomRecord*> ranked;
  ranked.reserve(contents_->records.size());
  for (const WisdomRecord& record : contents_->records) ranked.push_back(&record);
  std::sort(ranked.begin(), ranked.end(), [&](const WisdomRecord* a, const WisdomRecord* b) {
    return rank_of(*a, query) < rank_of(*b, query);
  });
  const auto best = std::find_if(ranked.begin(), ranked.end(), [&](const WisdomRecord* record) {
    return !query.usable || query.usable(record->configuration);
  });

  WisdomChoice choice;
  if (best == ranked.end()) {
    choice.reason = ranked.empty()
                        ? contents_->why_empty
                        : fmt::format("no record in {} is usable by this kernel", contents_->file);
    return choice;
  }
  const WisdomRecord& record = **best;
  choice.match = match_of(record, query);
  choice.configuration = record.configuration;
  choice.file = contents_->file;
  choice.line = record.line;
  choice.same_size = record.problem_size == query.problem_size;
  choice.reason = fmt::format("{}:{}: {}", choice.file, choice.line, explain(record, query));
  if (best != ranked.begin()) {
    choice.reason += fmt::format("; passed over {} that this kernel cannot use, first line {}",
                                 best - ranked.begin(), ranked.front()->line);
  }
  if (const char* part = changed_part(record, query)) {
    choice.warning = fmt::format("{}:{}: the kernel's {} changed since it was tuned; tune again",
                                 choice.file, choice.line, part);
  }
  return choice;
}

}  // namespace warpgauge
