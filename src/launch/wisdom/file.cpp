#include "launch/wisdom/file.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <fstream>
#include <limits>
#include <stdexcept>
#include <string_view>

#include "common/json.hpp"

namespace warpgauge::detail {
namespace {

/// Starts a record that names its own parameters. To Kernel Launcher it is a comment.
constexpr std::string_view kOtherParameters = "# other parameters: ";
constexpr std::size_t kMaxLineBytes = 64 << 10;
constexpr int kMaxDepth = 32;
constexpr std::size_t kMaxWarnings = 100;

struct DamagedLine : std::runtime_error {
  using std::runtime_error::runtime_error;
};

struct Header {
  std::vector<std::string> parameters;
  std::string objective;
};

bool starts_with(std::string_view text, std::string_view prefix) {
  return text.substr(0, prefix.size()) == prefix;
}

/// Null where `object` has no such member, or is no object.
const Json& member(const Json& object, const char* name) {
  static const Json absent;
  const auto found = object.find(name);
  return found == object.end() ? absent : *found;
}

std::optional<std::int64_t> integer_of(const Json& json) {
  const bool too_large =
      json.is_number_unsigned() &&
      json.get<std::uint64_t>() > std::uint64_t{std::numeric_limits<std::int64_t>::max()};
  if (!json.is_number_integer() || too_large) return std::nullopt;
  return json.get<std::int64_t>();
}

Json parse_object(std::string_view text) {
  for (const char* marker : {"<<<<<<<", "|||||||", "=======", ">>>>>>>"}) {
    if (starts_with(text, marker)) throw DamagedLine("a merge conflict marker");
  }
  if (text.size() > kMaxLineBytes) {
    throw DamagedLine(fmt::format("longer than {} KiB", kMaxLineBytes >> 10));
  }
  const auto limit_depth = [](int depth, Json::parse_event_t, Json&) {
    if (depth > kMaxDepth) throw DamagedLine("nested too deeply");
    return true;
  };
  Json json = Json::parse(text, limit_depth, false);
  if (!json.is_object()) throw DamagedLine("not a JSON object");
  return json;
}

std::vector<std::string> parameter_names(const Json& json) {
  const Json& names = member(json, "tunable_parameters");
  if (!names.is_array() ||
      !std::all_of(names.begin(), names.end(), [](const Json& name) { return name.is_string(); })) {
    throw DamagedLine(R"("tunable_parameters" must be a list of names)");
  }
  return names.get<std::vector<std::string>>();
}

Header parse_header(const Json& json, const std::string& key) {
  if (member(json, "version") != "1.0") throw DamagedLine(R"("version" must be "1.0")");
  // Early files have no key.
  if (const Json& found = member(json, "key"); !found.is_null() && found != key) {
    throw DamagedLine(fmt::format(R"(the key is {}, not "{}")", json_text(found), key));
  }
  const Json& objective = member(json, "objective");
  if (!objective.is_string()) throw DamagedLine(R"("objective" must be text)");
  return {parameter_names(json), objective.get<std::string>()};
}

Value parse_value(const Json& json) {
  if (const auto integer = integer_of(json)) return *integer;
  if (json.is_boolean()) return json.get<bool>();
  if (json.is_number()) return json.get<double>();
  if (json.is_string()) return json.get<std::string>();
  throw DamagedLine(R"(the values of "config" must be numbers, text, true or false)");
}

std::array<std::int64_t, 3> parse_problem_size(const Json& json) {
  std::array<std::int64_t, 3> size{1, 1, 1};
  bool valid = json.is_array() && json.size() <= size.size();
  for (std::size_t axis = 0; valid && axis < json.size(); ++axis) {
    size[axis] = integer_of(json[axis]).value_or(-1);
    valid = size[axis] >= 0;
  }
  if (!valid) throw DamagedLine(R"("problem_size" must be a list of up to three whole numbers)");
  return size;
}

WisdomRecord parse_record(const Json& json, const Header& header, std::size_t line) {
  WisdomRecord record;
  record.line = line;
  const Json& values = member(json, "config");
  if (!values.is_array() || values.size() != header.parameters.size()) {
    throw DamagedLine(
        fmt::format(R"("config" must be a list of length {})", header.parameters.size()));
  }
  for (std::size_t i = 0; i < values.size(); ++i) {
    record.configuration.set(header.parameters[i], parse_value(values[i]));
  }
  record.problem_size = parse_problem_size(member(json, "problem_size"));

  const Json& objective = member(json, header.objective.c_str());
  if (!objective.is_number()) {
    throw DamagedLine(fmt::format(R"("{}" must be a number)", header.objective));
  }
  record.objective = objective.get<double>();

  const Json& environment = member(json, "environment");
  const Json& device_name = member(environment, "device_name");
  if (!device_name.is_string()) throw DamagedLine(R"("environment" has no "device_name")");
  record.device_name = device_name.get<std::string>();
  record.compute_capability =
      static_cast<int>(integer_of(member(environment, "compute_capability")).value_or(0));
  const auto hash = [&](const char* field) {
    const Json& text = member(json, field);
    return text.is_string() ? text.get<std::string>() : std::string();
  };
  record.source_hash = hash("source_hash");
  record.headers_hash = hash("headers_hash");
  return record;
}

class Reader {
 public:
  explicit Reader(const std::string& key) : key_(key) {}

  /// Throws DamagedLine.
  void read_line(std::string_view text, std::size_t line) {
    if (starts_with(text, "\xEF\xBB\xBF")) text.remove_prefix(3);
    text.remove_prefix(std::min(text.find_first_not_of(" \t\r"), text.size()));
    if (text.empty()) return;
    const bool own_parameters = starts_with(text, kOtherParameters);
    if (own_parameters) text.remove_prefix(kOtherParameters.size());
    if (!own_parameters && (starts_with(text, "#") || starts_with(text, "//"))) return;

    const Json json = parse_object(text);
    if (json.contains("tunable_parameters") && !json.contains("config")) {
      // A merge can leave several headers. Each governs the lines below it, even if it is bad.
      header_.reset();
      header_ = parse_header(json, key_);
      if (!records) records.emplace();
    } else if (!header_) {
      throw DamagedLine("no valid header precedes it");
    } else if (own_parameters) {
      records->push_back(parse_record(json, {parameter_names(json), header_->objective}, line));
    } else {
      records->push_back(parse_record(json, *header_, line));
    }
  }

  /// Empty until a valid header is read.
  std::optional<std::vector<WisdomRecord>> records;

 private:
  const std::string& key_;
  std::optional<Header> header_;
};

/// As zlib computes it.
std::uint32_t crc32_of(std::string_view bytes) {
  constexpr std::uint32_t kPolynomial = 0xEDB88320;
  std::uint32_t crc = ~std::uint32_t{0};
  for (const char byte : bytes) {
    crc ^= static_cast<unsigned char>(byte);
    for (int bit = 0; bit < 8; ++bit) crc = (crc >> 1U) ^ ((crc & 1U) * kPolynomial);
  }
  return ~crc;
}

}  // namespace

std::string wisdom_file_name(const std::string& key) {
  constexpr std::string_view kKept =
      "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz_.-";
  std::string name = key;
  std::replace_if(
      name.begin(), name.end(), [&](char each) { return kKept.find(each) == kKept.npos; }, '_');
  return name + ".wisdom";
}

std::filesystem::path wisdom_path(const std::filesystem::path& directory, const std::string& key) {
  const std::string usual = wisdom_file_name(key);
  const std::string second =
      fmt::format("{}+{:08x}.wisdom", usual.substr(0, usual.rfind('.')), crc32_of(key));
  std::error_code error;
  return directory / (std::filesystem::exists(directory / second, error) ? second : usual);
}

std::optional<std::vector<WisdomRecord>> read_wisdom_file(const std::filesystem::path& path,
                                                          const std::string& key,
                                                          std::vector<std::string>& warnings) {
  const auto pass_over = [&](const std::string& cause) {
    warnings.push_back(fmt::format("{}: not used: {}", path.string(), cause));
    return std::nullopt;
  };
  std::error_code error;
  const std::uintmax_t bytes = std::filesystem::file_size(path, error);
  if (error == std::errc::no_such_file_or_directory) return std::nullopt;
  if (error) return pass_over(error.message());
  if (bytes > kMaxWisdomBytes) {
    return pass_over(fmt::format("larger than the limit of {} MiB", kMaxWisdomBytes >> 20));
  }
  std::ifstream stream(path, std::ios::binary);
  if (!stream) return pass_over(std::strerror(errno));

  Reader reader(key);
  std::size_t line = 0;
  std::size_t skipped = 0;
  for (std::string text; std::getline(stream, text);) {
    try {
      reader.read_line(text, ++line);
    } catch (const DamagedLine& damage) {
      if (++skipped > kMaxWarnings) continue;
      warnings.push_back(fmt::format("{}:{}: skipped: {}", path.string(), line, damage.what()));
    }
  }
  if (skipped > kMaxWarnings) {
    warnings.push_back(
        fmt::format("{}: {} more lines skipped", path.string(), skipped - kMaxWarnings));
  }
  if (!reader.records) return pass_over("it has no valid header");
  return std::move(reader.records);
}

}  // namespace warpgauge::detail
