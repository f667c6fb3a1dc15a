#include <warpgauge/launch/pragma.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <list>

#include "common/text.hpp"
#include "launch/describe/cursor.hpp"
#include "launch/describe/included_files.hpp"
#include "launch/describe/rewriter.hpp"
#include "launch/describe/tunable_warnings.hpp"
#include "launch/support/environment.hpp"

namespace warpgauge {
namespace {

using detail::AnnotatedKernel;
using detail::ScannedFile;

const AnnotatedKernel& kernel_named(const std::string& name, const detail::SourceText& source,
                                    const std::vector<AnnotatedKernel>& kernels) {
  std::vector<const AnnotatedKernel*> exact;
  std::vector<const AnnotatedKernel*> partial;
  const std::string suffix = "::" + name;
  for (const AnnotatedKernel& kernel : kernels) {
    const std::string& full = kernel.qualified_name;
    if (full == name || "::" + full == name) exact.push_back(&kernel);
    if (detail::ends_with(full, suffix)) partial.push_back(&kernel);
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

/// Those beside the source and in the directories of sources. The builder's flags come too late.
std::list<ScannedFile> own_headers(const detail::SourceText& source) {
  std::vector<std::string> options;
  for (const std::string& directory : detail::source_directories()) {
    options.push_back("-I" + directory);
  }
  std::list<ScannedFile> headers;
  for (detail::SourceText& header :
       detail::read_own_headers({source.text, source.name, {}, {}, {}}, options, {})) {
    headers.emplace_back(std::move(header));
  }
  return headers;
}

void warn_of(const std::optional<std::string>& warning) {
  if (warning) log(detail::LogLevel::warn, *warning);
}

}  // namespace

KernelBuilder pragma_kernel(const std::string& name, const KernelSource& source,
                            const Values& template_args) {
  const ScannedFile file(detail::read_source(source));
  const detail::SourceText& original = file.source;
  const std::vector<AnnotatedKernel> kernels = annotated_kernels(original, file.lexed);
  const AnnotatedKernel& wanted = kernel_named(name, original, kernels);
  const std::list<ScannedFile> headers = own_headers(original);
  const auto has_default_macro = [&](std::string_view tunable) {
    const auto offers = [&](const ScannedFile& each) { return each.macros.overridable(tunable); };
    return offers(file) || std::any_of(headers.begin(), headers.end(), offers);
  };

  KernelBuilder builder(wanted.qualified_name, source);
  detail::Rewriter rewriter(original, file.lexed, file.macros);
  for (const AnnotatedKernel& kernel : kernels) {
    rewriter.comment_out_pragmas(kernel);
    if (&kernel == &wanted) continue;
    for (const auto& tuned : tuned_names(original, kernel)) {
      if (!has_default_macro(tuned.token->text)) rewriter.expose_fixed(kernel, tuned);
    }
  }
  for (const auto& tuned : apply_directives(original, wanted, template_args, builder)) {
    const std::string tunable(tuned.token->text);
    if (has_default_macro(tunable) && !declares(wanted.template_parameters, tunable)) {
      builder.define(tunable, builder[tunable]);
      continue;
    }
    if (const auto macro = rewriter.expose(wanted, tuned)) builder.define(*macro, builder[tunable]);
    warn_of(unreached_in_source(file, tunable, wanted));
    for (const ScannedFile& header : headers) warn_of(unreached_in_header(header, tunable));
  }
  builder.source(KernelSource::text(rewriter.text(), original.name));
  return builder;
}

}  // namespace warpgauge
