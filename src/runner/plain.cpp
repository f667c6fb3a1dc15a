#include "runner/plain.hpp"

#include <benchmark/benchmark.h>

#include <iostream>
#include <regex>
#include <set>
#include <sstream>

#include "results/row.hpp"
#include "runner/child.hpp"
#include "runner/google_benchmark.hpp"

namespace warpgauge::detail {
namespace {

using RowSink = std::function<void(const Json& row)>;

// Takes each row from Google Benchmark's own JSON writer, so every version's fields survive.
class RowReporter : public benchmark::BenchmarkReporter {
 public:
  explicit RowReporter(RowSink sink) : sink_(std::move(sink)) {}

  bool ReportContext(const Context& /*context*/) override { return true; }

  void ReportRuns(const std::vector<Run>& runs) override {
    static const std::regex not_finite(R"(": -?(NaN|Infinity)(,?\n))");
    std::ostringstream text;
    benchmark::JSONReporter writer;
    writer.SetOutputStream(&text);
    writer.ReportRuns(runs);
    for (Json& row :
         Json::parse(std::regex_replace("[" + text.str() + "]", not_finite, "\": null$2"))) {
      row["process_id"] = process_id();
      sink_(row);
    }
    std::cout.flush();
  }

 private:
  RowSink sink_;
};

void run_here(const Json& request, const RowSink& sink) {
  auto flags = request["plain"].get<std::vector<std::string>>();
  flags.emplace_back("--benchmark_out=/dev/null");  // a file reporter is refused without a file
  set_benchmark_flags(flags);
  RowReporter rows(sink);
  benchmark::ConsoleReporter beside_document(benchmark::ConsoleReporter::OO_None);
  beside_document.SetOutputStream(&std::cerr);
  benchmark::RunSpecifiedBenchmarks(request.value("console", true) ? nullptr : &beside_document,
                                    &rows);
  std::cout.flush();
}

}  // namespace

void run_plain(const std::vector<std::string>& names, const Options& options,
               std::vector<Json>& rows) {
  Json request = {{"plain", options.plain_flags}, {"console", options.format == Format::console}};
  request["plain"].push_back("--benchmark_filter=" + options.filter);
  if (options.in_process) {
    run_here(request, [&](const Json& row) { rows.push_back(row); });
    return;
  }

  Child child;
  child.channel().send(request);
  std::set<std::string> reported;
  while (const std::optional<Json> row = child.channel().receive()) {
    reported.insert(row->value("run_name", ""));
    rows.push_back(*row);
  }
  const std::string message = "no result: the process of the plain benchmarks " + child.finish();
  for (const std::string& name : names) {
    if (reported.count(name) != 0) continue;
    std::cerr << "warpgauge: " << name << ": " << message << '\n';
    rows.push_back(
        {{"name", name}, {"run_name", name}, {"run_type", "iteration"}, {"time_unit", "ns"}});
    rows.back().update(row_json(unmeasured_row(Status::failed, message, process_id())));
  }
}

void serve_plain(Channel& channel, const Json& request) {
  if (!request.value("console", true)) dup2(STDERR_FILENO, STDOUT_FILENO);
  run_here(request, [&](const Json& row) { channel.send(row); });
}

}  // namespace warpgauge::detail
