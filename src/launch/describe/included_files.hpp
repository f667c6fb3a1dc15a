// Finds the files that a compilation may read. NVRTC does not list them.
#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "launch/describe/spec.hpp"

namespace warpgauge::detail {

struct Includes {
  /// Each file's path, and the hash of its contents.
  std::map<std::string, std::string> files;
  /// The names, as the directives spell them, of those files that are not the toolkit's.
  std::set<std::string> names;
  /// False when a macro names a header, so that `files` may lack some.
  bool complete = true;
};

enum class Reach {
  /// Errs towards too many: every directory that holds a name counts.
  all,
  /// The first directory that holds a name, and nothing of the toolkit's.
  own,
};

/// Conditions are ignored. `options` are the compiler's, for their include directories and
/// pre-included headers. Macros that name headers are tolerated under `toolkit`, whose headers
/// change only with the compiler.
Includes find_includes(const CompileRequest& request, const std::vector<std::string>& options,
                       const std::string& toolkit, Reach reach = Reach::all);

/// The files of Reach::own, by path. One that cannot be read is empty.
std::vector<SourceText> read_own_headers(const CompileRequest& request,
                                         const std::vector<std::string>& options,
                                         const std::string& toolkit);

}  // namespace warpgauge::detail
