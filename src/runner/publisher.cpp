#include "runner/publisher.hpp"

#include <fmt/format.h>

#include <cerrno>
#include <iostream>

#include "common/errors.hpp"
#include "common/files.hpp"
#include "results/console.hpp"
#include "results/document.hpp"
#include "runner/earlier_files.hpp"

namespace warpgauge::detail {

Publisher::Publisher(const Options& options) : options_(options) {
  if (!options.out_dir.empty())
    check_writable(std::filesystem::path(options.out_dir) / "<gpu>.json");
  if (options.out.empty()) return;
  check_writable(options.out);
  if (!is_stream(options.out)) require_replaceable(options.out, is_benchmark_output);
}

std::filesystem::path Publisher::path_in_out_dir(const Results& results) {
  std::string stem = results.gpu_name().empty() ? "plain" : file_stem(results.gpu_name());
  const int device = results.context.value("gpu_index", 0);
  if (first_devices_.try_emplace(stem, device).first->second != device)
    stem += fmt::format("-gpu{}", device);
  const Shard& shard = options_.shard;
  if (shard.count > 1) stem += fmt::format("-shard{}of{}", shard.index, shard.count);
  const auto path_of = [&](const std::string& name) {
    return std::filesystem::path(options_.out_dir) / (name + options_.file_suffix + ".json");
  };
  // A tuning run may go on from where one on another card ended.
  const bool resumable = !options_.file_suffix.empty();
  if (belongs_to_other_card(path_of(stem), results.context, started_, !resumable)) {
    displaced_devices_.insert(device);
  }
  constexpr std::size_t kPrefixLength = 12;  // "GPU-" and eight digits
  auto own = path_of(stem + "-" +
                     file_stem(results.context.value("gpu_uuid", "").substr(0, kPrefixLength)));
  if (displaced_devices_.count(device) != 0) return own;
  std::error_code absent;
  if (results.completed && is_result_file(own))
    std::filesystem::remove(own, absent);  // this card's earlier results
  return path_of(stem);
}

std::string Publisher::render(const Results& results, Format format, bool aggregates) const {
  if (format == Format::console)
    return console_report(results, options_.time_unit) + plain_report(results);
  Json document = build_document(results, options_.time_unit);
  if (aggregates) document = aggregates_only(std::move(document));
  return format == Format::json ? document_json(document) : document_csv(document);
}

void Publisher::replace(const std::filesystem::path& file, const std::string& text,
                        bool completed) {
  if (is_stream(file)) return write_atomically(file, text);
  if (written_.insert(file).second && !completed) back_up(file);
  write_atomically(file, text);
  std::error_code absent;
  if (completed) std::filesystem::remove(backup_of(file), absent);
}

void Publisher::save(const Results& results, bool final) {
  // Always with every process's row, since those are what a comparison needs.
  if (!options_.out_dir.empty()) {
    const std::filesystem::path file = path_in_out_dir(results);
    if (written_.count(file) == 0) require_replaceable(file, is_result_file);
    replace(file, render(results, Format::json, false), results.completed);
  }
  if (!options_.out.empty() && (final || !is_stream(options_.out))) {
    replace(options_.out, render(results, options_.out_format, options_.report_aggregates_only),
            results.completed);
  }
  since_save_ = Stopwatch();
}

void Publisher::checkpoint(const Results& results) {
  constexpr double kIntervalSeconds = 10;
  if (!since_save_ || since_save_->seconds() > kIntervalSeconds) save(results, false);
}

void Publisher::publish(const Results& results) {
  const std::string shown =
      options_.format == Format::console
          ? console_report(results, options_.time_unit)
          : render(results, options_.format,
                   options_.report_aggregates_only || options_.display_aggregates_only);
  const bool lost = !(std::cout << shown << std::flush) && errno != EPIPE;
  save(results, true);
  since_save_.reset();
  if (lost) throw UsageError("cannot write to standard output");
  if (!options_.out_dir.empty()) std::cerr << "wrote " << path_in_out_dir(results).string() << '\n';
  for (const std::filesystem::path& file : written_) {
    if (std::filesystem::exists(backup_of(file))) {
      std::cerr << "the earlier results are kept in " << backup_of(file).string() << '\n';
    }
  }
}

}  // namespace warpgauge::detail
