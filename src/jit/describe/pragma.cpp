#include <warpgauge/launch/pragma.hpp>

#include <fmt/core.h>

#include "jit/describe/cursor.hpp"
#include "jit/describe/rewriter.hpp"

namespace warpgauge {
namespace {

using detail::AnnotatedKernel;

bool ends_with(std::string_view text, std::string_view end) {
  return text.size() >= end.size() && text.substr(text.size() - end.size()) == end;
}

const AnnotatedKernel& kernel_named(const std::string& name, const detail::SourceText& source,
                                    const std::vector<AnnotatedKernel>& kernels) {
  std::vector<const AnnotatedKernel*> exact;
  std::vector<const AnnotatedKernel*> partial;
  const std::string suffix = "::" + name;
  for (const AnnotatedKernel& kernel : kernels) {
    const std::string& full = kernel.qualified_name;
    if (full == name || "::" + full == name) exact.push_back(&kernel);
    if (ends_with(full, suffix)) partial.push_back(&kernel);
  }
  const auto& matches = exact.empty() ? partial : exact;
  if (matches.size() == 1) return *matches.front();
  if (matches.size() > 1) {
    fail_at(source, matches[1]->name->text,
            fmt::format("'{}' could mean this kernel or the earlier {}", name,
                        matches[0]->qualified_name));
  }
  std::string message = fmt::format("no kernel '{}' has #pragma kernel lines", name);
  for (const AnnotatedKernel& kernel : kernels) {
    message += &kernel == &kernels.front() ? "; these do: " : ", ";
    message += kernel.qualified_name;
  }
  const std::string_view start = std::string_view(source.text).substr(0, 0);
  fail_at(source, kernels.empty() ? start : kernels.front().name->text, message);
}

}  // namespace

KernelBuilder pragma_kernel(const std::string& name, const KernelSource& source,
                            const Values& template_args) {
  const detail::SourceText original = detail::read_source(source);
  const detail::LexedSource lexed = detail::lex(original.text);
  const std::vector<AnnotatedKernel> kernels = annotated_kernels(original, lexed);
  const AnnotatedKernel& wanted = kernel_named(name, original, kernels);

  KernelBuilder builder(wanted.qualified_name, source);
  detail::Rewriter rewriter(original, lexed);
  for (const AnnotatedKernel& kernel : kernels) {
    rewriter.comment_out_pragmas(kernel);
    if (&kernel == &wanted) continue;
    for (const auto& tuned : tuned_names(original, kernel)) rewriter.expose_fixed(kernel, tuned);
  }
  for (const auto& tuned : apply_directives(original, wanted, template_args, builder)) {
    if (const auto macro = rewriter.expose(wanted, tuned)) {
      builder.define(*macro, builder[std::string(tuned.token->text)]);
    }
  }
  builder.source(KernelSource::text(rewriter.text(), original.name));
  return builder;
}

}  // namespace warpgauge
