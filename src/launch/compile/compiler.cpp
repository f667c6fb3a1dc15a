#include "launch/compile/compiler.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <atomic>
#include <map>
#include <mutex>
#include <numeric>
#include <regex>

#include <warpgauge/launch/wisdom.hpp>

#include "launch/compile/disk_cache.hpp"
#include "launch/compile/nvrtc.hpp"
#include "launch/compile/standard_headers.hpp"
#include "launch/describe/included_files.hpp"
#include "launch/support/environment.hpp"
#include "launch/support/sha1.hpp"

namespace warpgauge::detail {
namespace {

std::atomic<std::size_t> compilations{0};

bool has_option(const CompileRequest& request, const char* short_name, const char* long_name) {
  return std::any_of(request.options.begin(), request.options.end(), [&](const std::string& each) {
    return each.rfind(short_name, 0) == 0 || each.rfind(long_name, 0) == 0;
  });
}

void add_default_options(CompileRequest& request, int architecture) {
  for (std::string& option : request.options) {
    // The probe for the kernel's parameters is a variable template.
    static const std::regex before_14(R"(--?std=c\+\+(03|11))");
    if (std::regex_match(option, before_14)) option = "--std=c++14";
  }
  if (!has_option(request, "-arch", "--gpu-architecture")) {
    request.options.push_back(architecture_option(architecture));
  }
  if (!has_option(request, "-default-device", "--device-as-default-execution-space")) {
    request.options.emplace_back("-default-device");
  }
  // Sources written for Kernel Launcher and Kernel Tuner test for the last two.
  request.options.insert(request.options.begin(),
                         {"-DWARPGAUGE=1", "-DKERNEL_LAUNCHER=1", "-Dkernel_tuner=1"});
}

std::vector<std::string> with_search_path(std::vector<std::string> options) {
  for (const std::string& directory : source_directories()) options.push_back("-I" + directory);
  if (const std::string& toolkit = nvrtc().include_directory; !toolkit.empty()) {
    options.insert(options.end(), {"-I" + toolkit, "-I" + toolkit + "/cccl"});
  }
  return options;
}

/// A header in memory hides any file of its name, so a stand-in is added only where there is none.
void add_standard_headers(CompileRequest& request, const Includes& includes) {
  std::set<std::string> taken = includes.names;
  for (const SourceText& header : request.headers) taken.insert(header.name);
  for (const SourceText& header : standard_headers()) {
    if (taken.count(header.name) == 0) request.headers.push_back(header);
  }
}

/// The search path is left out, so that the working directory counts only if it supplies a header.
std::string cache_key(const CompileRequest& request, const Includes& includes) {
  std::string all;
  const auto add = [&](const std::string& part) { all += fmt::format("{}:{}", part.size(), part); };
  for (const std::string& part :
       {nvrtc().identity, nvrtc().include_directory, std::string(kSignatureProbe), request.source,
        request.file_name, request.name_expression}) {
    add(part);
  }
  for (const std::string& option : request.options) add(option);
  for (const SourceText& header : request.headers) add(header.name + '\0' + header.text);
  for (const auto& [path, hash] : includes.files) add(hash + path);
  if (!includes.files.empty()) {
    // Which of two files with one name is read depends on the order.
    for (const std::string& option : with_search_path({})) add(option);
  }
  return sha1(all);
}

/// --minimal leaves out textures and the device runtime, whose declarations take a good part of a
/// small kernel's time. A kernel that needs them fails early, and is compiled in full.
NvrtcOutput compile_now(const CompileRequest& request, const Includes& includes) {
  log(LogLevel::debug, "compiling " + request.name_expression);
  ++compilations;
  if (includes.files.empty()) {
    CompileRequest minimal = request;
    minimal.options.emplace_back("--minimal");
    try {
      return run_nvrtc(minimal);
    } catch (const CompileError&) {
      return run_nvrtc(request);
    }
  }
  return run_nvrtc(request);
}

std::shared_ptr<const CompiledKernel> to_kernel(NvrtcOutput output) {
  return std::make_shared<const CompiledKernel>(
      CompiledKernel{std::move(output.code), std::move(output.lowered_name),
                     parameters_from_probe(output.lowered_probe)});
}

struct Entry {
  std::mutex mutex;  // held while compiling
  std::shared_ptr<const CompiledKernel> kernel;
};

Entry& entry_in_memory(const std::string& key) {
  static std::mutex mutex;
  static std::map<std::string, Entry> entries;
  const std::lock_guard lock(mutex);
  return entries[key];
}

}  // namespace

std::shared_ptr<const CompiledKernel> compile(const CompileRequest& request, int architecture) {
  CompileRequest full = request;
  add_default_options(full, architecture);
  const std::vector<std::string> options = with_search_path(full.options);
  const auto find = [&] { return find_includes(request, options, nvrtc().include_directory); };
  const Includes includes = find();
  add_standard_headers(full, includes);
  const std::string key = cache_key(full, includes);
  full.options = options;
  if (!includes.complete) return to_kernel(compile_now(full, includes));

  Entry& entry = entry_in_memory(key);
  const std::lock_guard lock(entry.mutex);
  if (entry.kernel) return entry.kernel;
  std::optional<NvrtcOutput> output = read_cached(key);
  if (!output) {
    output = compile_now(full, includes);
    const bool edited_meanwhile = find().files != includes.files;
    if (edited_meanwhile) return to_kernel(std::move(*output));
    write_cached(key, *output);
  }
  return entry.kernel = to_kernel(std::move(*output));
}

std::string inputs_hash(const CompileRequest& request) {
  return cache_key(request, find_includes(request, with_search_path(request.options),
                                          nvrtc().include_directory));
}

std::string headers_hash(const KernelSpec& spec) {
  const CompileRequest request = header_request(spec);
  std::set<std::string> hashes;
  for (const SourceText& header : request.headers) hashes.insert(source_hash(header.text));
  for (const SourceText& header :
       read_own_headers(request, with_search_path(request.options), nvrtc().include_directory)) {
    hashes.insert(source_hash(header.text));
  }
  return hashes.empty() ? ""
                        : source_hash(std::accumulate(hashes.begin(), hashes.end(), std::string()));
}

std::size_t compilation_count() {
  return compilations;
}

}  // namespace warpgauge::detail
