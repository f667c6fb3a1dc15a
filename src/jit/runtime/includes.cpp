#include "jit/runtime/includes.hpp"

#include <algorithm>
#include <filesystem>
#include <string_view>

#include "jit/runtime/read_file.hpp"
#include "jit/runtime/sha1.hpp"

namespace warpgauge::detail {
namespace {

namespace fs = std::filesystem;
constexpr auto kNone = std::string_view::npos;

/// The values of an option in all its spellings: `-Ix`, `-I=x`, `-I x`, `--include-path=x`.
std::vector<std::string> values_of(const std::vector<std::string>& options,
                                   std::string_view short_name, std::string_view long_name) {
  std::vector<std::string> values;
  for (std::size_t i = 0; i < options.size(); ++i) {
    for (const std::string_view name : {short_name, long_name}) {
      if (options[i].compare(0, name.size(), name) != 0) continue;
      const std::size_t start = options[i].find_first_not_of("= ", name.size());
      if (start != kNone) {
        values.push_back(options[i].substr(start));
      } else if (i + 1 < options.size()) {
        values.push_back(options[i + 1]);
      }
    }
  }
  return values;
}

/// The offset of the first character from `at` on that is no blank, line splice or block comment.
std::size_t skip_blanks(std::string_view text, std::size_t at) {
  while (at < text.size()) {
    if (text[at] == ' ' || text[at] == '\t') {
      ++at;
    } else if (text[at] == '\\' || text.compare(at, 2, "/*") == 0) {
      const std::string_view closing = text[at] == '\\' ? "\n" : "*/";
      at = std::min(text.find(closing, at + 1), text.size()) + closing.size();
    } else {
      return at;
    }
  }
  return text.size();
}

struct Directives {
  std::vector<std::string> names;
  bool computed = false;
};

Directives directives_in(std::string_view text) {
  Directives found;
  const auto read_name = [&](std::size_t at) {
    if (at >= text.size() || (text[at] != '"' && text[at] != '<')) return false;
    const std::size_t end = text.find_first_of(text[at] == '<' ? ">\n" : "\"\n", at + 1);
    if (end != kNone) found.names.emplace_back(text.substr(at + 1, end - at - 1));
    return true;
  };
  for (std::size_t at = text.find('#'); at != kNone; at = text.find('#', at + 1)) {
    const std::size_t word = skip_blanks(text, at + 1);
    for (const std::string_view directive : {"include_next", "include"}) {
      if (text.compare(word, directive.size(), directive) != 0) continue;
      const std::size_t line = text.rfind('\n', at) + 1;
      const bool named = read_name(skip_blanks(text, word + directive.size()));
      if (!named && skip_blanks(text, line) == at) found.computed = true;
      break;
    }
  }
  constexpr std::string_view kQuery = "__has_include";
  for (std::size_t at = text.find(kQuery); at != kNone; at = text.find(kQuery, at + 1)) {
    const std::size_t bracket = skip_blanks(text, at + kQuery.size());
    if (text.compare(bracket, 1, "(") != 0) continue;
    if (!read_name(skip_blanks(text, bracket + 1))) found.computed = true;
  }
  return found;
}

class Search {
 public:
  Search(std::vector<std::string> directories, std::string toolkit)
      : directories_(std::move(directories)), toolkit_(std::move(toolkit)) {}

  void scan(const fs::path& file, std::string_view text) {
    const Directives directives = directives_in(text);
    if (directives.computed && !in_toolkit(file)) found_.complete = false;
    for (const std::string& name : directives.names) follow(name, file.parent_path());
  }

  void follow(const std::string& name, const fs::path& beside) {
    visit(name, beside);
    for (const std::string& directory : directories_) visit(name, directory);
  }

  Includes result() && { return std::move(found_); }

 private:
  [[nodiscard]] bool in_toolkit(const fs::path& file) const {
    return !toolkit_.empty() && file.string().rfind(toolkit_ + '/', 0) == 0;
  }

  void visit(const std::string& name, const fs::path& directory) {
    const fs::path path = directory / name;
    if (!tried_.insert(path.string()).second) return;
    std::error_code error;
    if (!fs::is_regular_file(path, error)) return;
    // One spelling for each file ends cycles through `..`. A linked file keeps its own directory.
    const fs::path file = fs::canonical(fs::absolute(path).parent_path(), error) / path.filename();
    if (!in_toolkit(file)) found_.names.insert(name);
    if (found_.files.count(file.string()) != 0) return;
    const std::optional<std::string> text = read_file(path, kMaxSourceBytes);
    if (!text) {
      found_.complete = false;
      return;
    }
    found_.files[file.string()] = sha1(*text);
    scan(file, *text);
  }

  std::vector<std::string> directories_;
  std::string toolkit_;
  std::set<std::string> tried_;
  Includes found_;
};

}  // namespace

Includes find_includes(const CompileRequest& request, const std::vector<std::string>& options,
                       const std::string& toolkit) {
  Search search(values_of(options, "-I", "--include-path"), toolkit);
  search.scan(request.file_name, request.source);
  for (const SourceText& header : request.headers) search.scan(header.name, header.text);
  for (const std::string& name : values_of(options, "-include", "--pre-include")) {
    search.follow(name, fs::path(request.file_name).parent_path());
  }
  return std::move(search).result();
}

}  // namespace warpgauge::detail
