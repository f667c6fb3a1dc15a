#include "launch/capture/capture.hpp"

#include <cuda_runtime_api.h>
#include <fmt/format.h>
#include <unistd.h>

#include <array>
#include <ctime>
#include <map>
#include <random>
#include <stdexcept>

#include "common/files.hpp"
#include "launch/compile/nvrtc.hpp"
#include "launch/describe/included_files.hpp"
#include "launch/describe/spec_json.hpp"
#include "launch/support/header_names.hpp"
#include "launch/support/read_file.hpp"
#include "launch/support/sha1.hpp"
#include "launch/wisdom/file.hpp"

namespace warpgauge::detail {
namespace {

namespace fs = std::filesystem;

[[noreturn]] void refuse(const std::string& cause) {
  throw std::invalid_argument(cause);
}

/// Empty when absent.
std::string text_at(const Json& object, const char* field) {
  const auto found = object.find(field);
  if (found == object.end() || found->is_null()) return {};
  if (!found->is_string()) refuse(fmt::format("'{}' is not a text", field));
  return found->get<std::string>();
}

BufferFile buffer_file(const fs::path& directory, const std::string& name, std::string hash) {
  if (name.find('/') != std::string::npos) {
    refuse(fmt::format("'{}' is not the name of a file beside the capture", name));
  }
  std::error_code error;
  if (!fs::is_regular_file(directory / name, error)) {
    refuse(fmt::format("the file '{}' is missing", name));
  }
  return {directory / name, std::move(hash)};
}

std::string scalar_bytes(const Json& entry) {
  const auto data = entry.find("data");
  if (data == entry.end() || !data->is_array() || data->empty() || data->size() > kMaxScalarBytes) {
    refuse(fmt::format("'data' is not a list of 1 to {} bytes", kMaxScalarBytes));
  }
  std::string bytes;
  for (const Json& byte : *data) {
    if (!byte.is_number_unsigned() || byte.get<std::uint64_t>() > 255) {
      refuse("'data' holds something other than 0 to 255");
    }
    bytes += static_cast<char>(byte.get<int>());
  }
  return bytes;
}

CapturedArgument read_argument(const Json& entry, const fs::path& directory) {
  CapturedArgument argument;
  argument.type = text_at(entry, "type");
  if (argument.type.empty()) refuse("'type' is missing");
  const std::string kind = text_at(entry, "kind");
  if (kind == "scalar") {
    argument.scalar = scalar_bytes(entry);
  } else if (kind == "array") {
    argument.contents = buffer_file(directory, text_at(entry, "file"),
                                    text_at(entry, entry.contains("hash") ? "hash" : "file_hash"));
    if (const std::string name = text_at(entry, "reference_file"); !name.empty()) {
      argument.reference = buffer_file(directory, name, text_at(entry, "reference_hash"));
    }
  } else {
    refuse("'kind' is neither \"scalar\" nor \"array\"");
  }
  return argument;
}

Json parse(const fs::path& path) {
  const std::optional<std::string> text = read_file(path, kMaxCaptureJsonBytes);
  if (!text) {
    std::error_code error;
    refuse(fs::exists(path, error)
               ? fmt::format("not a readable file of at most {} MiB", kMaxCaptureJsonBytes >> 20)
               : "no such file");
  }
  return Json::parse(*text, [](int depth, Json::parse_event_t /*event*/, Json& /*value*/) {
    if (depth > kMaxCaptureJsonDepth) refuse("the JSON is nested too deeply");
    return true;
  });
}

Capture to_capture(const Json& json, const fs::path& directory) {
  if (!json.contains("arguments") || !json["arguments"].is_array()) {
    refuse("not a capture: it has no list of 'arguments'");
  }
  Capture capture;
  capture.spec = spec_from_json(json, directory.string());
  capture.key = capture.spec->key;
  capture.problem_size = problem_size(*capture.spec, {});
  for (const Json& entry : json["arguments"]) {
    try {
      capture.arguments.push_back(read_argument(entry, directory));
    } catch (const std::invalid_argument& error) {
      refuse(fmt::format("arguments[{}]: {}", capture.arguments.size(), error.what()));
    }
  }
  return capture;
}

std::string key_stem(const std::string& key) {
  const std::string name = wisdom_file_name(key);
  return name.substr(0, name.rfind('.'));
}

/// The files of a capture in the making. They are removed unless it is published.
class Draft {
 public:
  Draft(fs::path directory, const std::string& key)
      : directory_(std::move(directory)), stem_(key_stem(key)) {}
  Draft(const Draft&) = delete;
  Draft& operator=(const Draft&) = delete;
  ~Draft() {
    std::error_code ignored;
    for (const fs::path& file : unpublished_) fs::remove(file, ignored);
  }

  /// Returns the file's name. Equal contents share one.
  const std::string& add_buffer(const std::string& bytes, const std::string& hash) {
    std::string& name = names_by_hash_[hash];
    if (name.empty()) name = add_file(bytes, ".bin").filename().string();
    return name;
  }

  bool publish(const fs::path& path, const std::string& json) {
    const fs::path draft = add_file(json, ".tmp");
    // Unlike renaming, linking never replaces. Some file systems cannot link.
    std::error_code error;
    fs::create_hard_link(draft, path, error);
    if (error) {
      if (fs::exists(fs::symlink_status(path))) return false;
      fs::rename(draft, path);
    }
    unpublished_ = {draft};
    return true;
  }

 private:
  fs::path add_file(const std::string& bytes, const char* extension) {
    constexpr std::string_view kLetters = "0123456789abcdefghijklmnopqrstuvwxyz";
    std::random_device random;
    std::string name = stem_ + '_';
    for (int i = 0; i < 8; ++i) name += kLetters[random() % kLetters.size()];
    fs::path file = directory_ / (name + extension);
    write_atomically(file, bytes);
    unpublished_.push_back(file);
    return file;
  }

  fs::path directory_;
  std::string stem_;
  std::map<std::string, std::string> names_by_hash_;
  std::vector<fs::path> unpublished_;
};

Json argument_json(const ArgumentBytes& argument, Draft& draft) {
  Json json = {{"type", argument.type}, {"kind", argument.is_array ? "array" : "scalar"}};
  if (!argument.is_array) {
    json["data"] = std::vector<unsigned char>(argument.before.begin(), argument.before.end());
    return json;
  }
  const std::string hash = sha1(argument.before);
  json["file"] = draft.add_buffer(argument.before, hash);
  json["hash"] = hash;
  json["file_hash"] = hash;  // the name that Kernel Launcher's Python reader verifies
  if (argument.after && *argument.after != argument.before) {
    const std::string reference_hash = sha1(*argument.after);
    json["reference_file"] = draft.add_buffer(*argument.after, reference_hash);
    json["reference_hash"] = reference_hash;
  }
  return json;
}

/// Where the application looked for headers, if it found any: the tuner may run somewhere else.
std::vector<std::string> include_options(const KernelSpec& spec) {
  const CompileRequest request = header_request(spec);
  std::vector<std::string> directories = include_directories(request.options);
  if (const fs::path source = spec.source.name; source.is_absolute()) {
    directories.insert(directories.begin(), source.parent_path());
  }
  for (const std::string& directory : source_directories()) directories.push_back(directory);
  std::vector<std::string> options;
  options.reserve(directories.size());
  for (const std::string& directory : directories) {
    options.push_back("-I" + fs::absolute(directory).lexically_normal().string());
  }
  std::vector<std::string> all = request.options;
  all.insert(all.end(), options.begin(), options.end());
  const Includes includes = find_includes(request, all, {}, Reach::own);
  if (includes.complete && includes.files.empty()) return {};
  return options;
}

Json environment_json() {
  std::array<char, 256> host{};
  if (gethostname(host.data(), host.size() - 1) != 0) host = {};
  std::array<char, 32> date{};
  const std::time_t now = std::time(nullptr);
  std::tm utc{};
  std::strftime(date.data(), date.size(), "%FT%T+0000", gmtime_r(&now, &utc));
  int driver = 0;
  if (cudaDriverGetVersion(&driver) != cudaSuccess) driver = 0;
  return {{"host_name", host.data()},
          {"date", date.data()},
          {"runtime_version", CUDART_VERSION},
          {"driver_version", driver},
          {"nvrtc_version", nvrtc().version}};
}

}  // namespace

Capture read_capture(const fs::path& path) {
  try {
    return to_capture(parse(path), fs::absolute(path).parent_path());
  } catch (const std::invalid_argument& error) {
    refuse(fmt::format("{}: {}", path.string(), error.what()));
  } catch (const Json::exception& error) {
    refuse(fmt::format("{}: not a capture: {}", path.string(), error.what()));
  }
}

fs::path capture_path(const fs::path& directory, const std::string& key,
                      const ProblemSize& problem) {
  std::string name = fmt::format("{}_{}", key_stem(key), problem[0]);
  if (problem[1] != 1 || problem[2] != 1) name += fmt::format("x{}", problem[1]);
  if (problem[2] != 1) name += fmt::format("x{}", problem[2]);
  return directory / (name + ".json");
}

bool write_capture(const fs::path& path, const KernelSpec& spec, const ProblemSize& problem,
                   const ArgumentView& arguments, const std::vector<ArgumentBytes>& bytes) {
  Json json = {{"key", spec.key},
               {"problem_size", problem},
               {"environment", environment_json()},
               {"config_space", config_space_json(spec, arguments)},
               {"kernel", kernel_json(spec, arguments)},
               {"arguments", Json::array()}};
  for (const std::string& option : include_options(spec)) {
    json["kernel"]["compile_flags"].push_back(option);
  }
  check_writable(path);
  Draft draft(path.parent_path(), spec.key);
  for (const ArgumentBytes& argument : bytes) {
    json["arguments"].push_back(argument_json(argument, draft));
  }
  return draft.publish(path, json_text(json, 2) + '\n');
}

}  // namespace warpgauge::detail
