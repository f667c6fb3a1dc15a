// Turns annotated source into plain CUDA, with every line where it was.
#pragma once

#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "launch/describe/directives.hpp"
#include "launch/describe/macros.hpp"

namespace warpgauge::detail {

/// A tunable becomes a constant in a scope around the kernel's body. A macro of the same name would
/// break every header, member and local variable that happens to share it.
/// Wisdom stores a hash of the result, so a source that works must keep giving the same text.
class Rewriter {
 public:
  Rewriter(const SourceText& source, const LexedSource& lexed, const Macros& macros);

  void comment_out_pragmas(const AnnotatedKernel& kernel);
  /// Makes the name usable in the kernel being described, and in the conditions that no other
  /// kernel has claimed. Returns the macro that must carry its value, or nothing if the code does
  /// not use it. Throws PragmaError.
  std::optional<std::string> expose(const AnnotatedKernel& kernel, const TunedName& tuned);
  /// The same for any other kernel, at its default and within its own lines. Call it first.
  void expose_fixed(const AnnotatedKernel& kernel, const TunedName& tuned);

  [[nodiscard]] std::string text() const;

 private:
  struct Edit {
    std::string_view replaced;  // points into the source, and is empty for an insertion
    std::string text;
  };

  struct Uses {
    std::vector<const Token*> substituted;  // where a local constant is of no use
    bool in_body = false;
  };

  [[nodiscard]] Uses uses_of(const AnnotatedKernel& kernel, std::string_view name) const;
  void bind(const AnnotatedKernel& kernel, const TunedName& tuned, const Uses& uses,
            const std::string& code);

  const SourceText* source_;
  const LexedSource* lexed_;
  const Macros* macros_;
  std::set<const Token*> substituted_;
  std::vector<Edit> edits_;
};

}  // namespace warpgauge::detail
