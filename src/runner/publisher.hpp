// Sends results where the options say.
#pragma once

#include <filesystem>
#include <map>
#include <set>
#include <string>

#include "common/stopwatch.hpp"
#include "results/results.hpp"
#include "runner/options.hpp"

namespace warpgauge::detail {

class Publisher {
 public:
  /// Throws UsageError for a path that cannot be written, before anything is measured.
  explicit Publisher(const Options& options);

  /// Saves at once and then now and then, so that even SIGKILL loses little, and leaves no older
  /// run's file to be taken for this one's. That file is kept as a backup until this run completes.
  void checkpoint(const Results& results);
  void publish(const Results& results);
  /// Writes the files, and prints nothing.
  void save(const Results& results, bool final);
  /// Needs the card in the results' context.
  std::filesystem::path path_in_out_dir(const Results& results);

 private:
  [[nodiscard]] std::string render(const Results& results, Format format, bool aggregates) const;
  void replace(const std::filesystem::path& file, const std::string& text, bool completed);

  const Options& options_;
  /// For each file stem, the device that got it without a suffix.
  std::map<std::string, int> first_devices_;
  /// The cards whose usual file belongs to another job.
  std::set<int> displaced_devices_;
  std::set<std::filesystem::path> written_;
  std::filesystem::file_time_type started_ = std::filesystem::file_time_type::clock::now();
  std::optional<Stopwatch> since_save_;
};

}  // namespace warpgauge::detail
