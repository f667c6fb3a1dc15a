#include "runner/publisher.hpp"

#include <fmt/format.h>

#include <cerrno>
#include <iostream>

#include "common/errors.hpp"
#include "common/files.hpp"
#include "results/console.hpp"
#include "results/document.hpp"

namespace warpgauge::detail {

Publisher::Publisher(const Options& options) : options_(options) {
  if (!options.out_dir.empty())
    check_writable(std::filesystem::path(options.out_dir) / "<gpu>.json");
  if (!options.out.empty()) check_writable(options.out);
}

std::filesystem::path Publisher::path_in_out_dir(const Results& results) {
  std::string stem = results.gpu_name().empty() ? "plain" : file_stem(results.gpu_name());
  const int device = results.context.value("gpu_index", 0);
  if (first_devices_.try_emplace(stem, device).first->second != device)
    stem += fmt::format("-gpu{}", device);
  const Shard& shard = options_.shard;
  if (shard.count > 1) stem += fmt::format("-shard{}of{}", shard.index, shard.count);
  return std::filesystem::path(options_.out_dir) / (stem + options_.file_suffix + ".json");
}

std::string Publisher::render(const Results& results, Format format, bool aggregates) const {
  if (format == Format::console)
    return console_report(results, options_.time_unit) + plain_report(results);
  Json document = build_document(results, options_.time_unit);
  if (aggregates) document = aggregates_only(std::move(document));
  return format == Format::json ? document_json(document) : document_csv(document);
}

void Publisher::save(const Results& results, bool final) {
  // Always with every process's row, since those are what a comparison needs.
  if (!options_.out_dir.empty())
    write_atomically(path_in_out_dir(results), render(results, Format::json, false));
  if (!options_.out.empty() && (final || !is_stream(options_.out))) {
    write_atomically(options_.out,
                     render(results, options_.out_format, options_.report_aggregates_only));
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
}

}  // namespace warpgauge::detail
