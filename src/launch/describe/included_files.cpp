#include "launch/describe/included_files.hpp"

#include <filesystem>
#include <memory>
#include <mutex>
#include <unordered_map>
#include <unordered_set>

#include "launch/support/header_names.hpp"
#include "launch/support/read_file.hpp"
#include "launch/support/sha1.hpp"

namespace warpgauge::detail {
namespace {

namespace fs = std::filesystem;

bool is_under(const std::string& path, const std::string& toolkit) {
  return !toolkit.empty() && path.rfind(toolkit + '/', 0) == 0;
}

/// As fs::path's operator/, which is too slow for the thousands of names in CUB.
std::string joined(const std::string& directory, const std::string& name) {
  return directory.empty() || name.rfind('/', 0) == 0 ? name : directory + '/' + name;
}

struct HeaderFile {
  /// One spelling for each file ends cycles through `..`. A linked file keeps its own directory.
  std::string directory;
  std::string path;
  std::string hash;  // empty if it cannot be read
  HeaderNames included;
};
using SharedHeader = std::shared_ptr<const HeaderFile>;

/// Null if there is no such file.
SharedHeader read_header(const fs::path& path) {
  std::error_code error;
  if (!fs::is_regular_file(path, error)) return nullptr;
  const fs::path directory = fs::canonical(fs::absolute(path).parent_path(), error);
  HeaderFile header{directory.string(), (directory / path.filename()).string(), {}, {}};
  if (const std::optional<std::string> text = read_file(path, kMaxSourceBytes)) {
    header.hash = sha1(*text);
    header.included = header_names(*text);
  }
  return std::make_shared<const HeaderFile>(std::move(header));
}

/// The toolkit is taken not to change under a running process. Reading CUB's headers again for
/// every configuration would take longer than measuring it.
SharedHeader read_toolkit_header(const std::string& path) {
  static std::mutex mutex;
  static std::unordered_map<std::string, SharedHeader> known;
  const std::lock_guard lock(mutex);
  const auto found = known.find(path);
  return found != known.end() ? found->second : known[path] = read_header(path);
}

class Search {
 public:
  Search(std::vector<std::string> directories, std::string toolkit, Reach reach)
      : directories_(std::move(directories)), toolkit_(std::move(toolkit)), reach_(reach) {}

  void scan(const SourceText& source) {
    const HeaderNames included = header_names(source.text);
    if (included.computed) found_.complete = false;
    follow(included.names, fs::path(source.name).parent_path().string());
  }

  void follow(const std::vector<std::string>& names, const std::string& beside) {
    for (const std::string& name : names) {
      bool found = visit(name, beside);
      if ((found && reach_ == Reach::own) || !on_path_.insert(name).second) continue;
      for (const std::string& directory : directories_) {
        found = visit(name, directory);
        if (found && reach_ == Reach::own) break;
      }
    }
  }

  Includes result() && { return std::move(found_); }

 private:
  /// Whether the directory holds the name.
  bool visit(const std::string& name, const std::string& directory) {
    const std::string path = joined(directory, name);
    const SharedHeader header = header_at(path);
    if (!header) return false;
    const bool own = !is_under(header->path, toolkit_);
    if (own) found_.names.insert(name);
    if (header->hash.empty() || (own && header->included.computed)) found_.complete = false;
    if ((own || reach_ == Reach::all) && found_.files.emplace(header->path, header->hash).second) {
      follow(header->included.names, header->directory);
    }
    return true;
  }

  SharedHeader header_at(const std::string& path) {
    if (is_under(path, toolkit_) && path.find("..") == std::string::npos) {
      return read_toolkit_header(path);
    }
    const auto found = read_.find(path);
    return found != read_.end() ? found->second : read_[path] = read_header(path);
  }

  std::vector<std::string> directories_;
  std::string toolkit_;
  Reach reach_;
  std::unordered_set<std::string> on_path_;  // names already looked for in `directories_`
  std::unordered_map<std::string, SharedHeader> read_;
  Includes found_;
};

}  // namespace

Includes find_includes(const CompileRequest& request, const std::vector<std::string>& options,
                       const std::string& toolkit, Reach reach) {
  Search search(include_directories(options), toolkit, reach);
  search.scan({request.file_name, request.source});
  for (const SourceText& header : request.headers) search.scan(header);
  search.follow(pre_included(options), fs::path(request.file_name).parent_path().string());
  return std::move(search).result();
}

std::vector<SourceText> read_own_headers(const CompileRequest& request,
                                         const std::vector<std::string>& options,
                                         const std::string& toolkit) {
  const Includes own = find_includes(request, options, toolkit, Reach::own);
  std::vector<SourceText> headers;
  headers.reserve(own.files.size());
  for (const auto& file : own.files) {
    headers.push_back({file.first, read_file(file.first, kMaxSourceBytes).value_or("")});
  }
  return headers;
}

}  // namespace warpgauge::detail
