// Gives the directives of `#pragma kernel` lines their meaning. Everything here throws PragmaError.
#pragma once

#include <vector>

#include <warpgauge/launch/builder.hpp>

#include "launch/describe/declarations.hpp"

namespace warpgauge::detail {

struct TunedName {
  const Token* token;
  Values values;
  Value default_value;
};

/// Passes the kernel's directives and template arguments to the builder.
std::vector<TunedName> apply_directives(const SourceText& source, const AnnotatedKernel& kernel,
                                        const Values& template_args, KernelBuilder& builder);

/// For a kernel that only shares the file, and whose template arguments are therefore unknown. The
/// values serve to make its body compile.
std::vector<TunedName> tuned_names(const SourceText& source, const AnnotatedKernel& kernel);

}  // namespace warpgauge::detail
