#include "launch/describe/rewriter.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "launch/describe/cursor.hpp"
#include "launch/describe/evaluate.hpp"

namespace warpgauge::detail {
namespace {

/// `token` has a predecessor.
bool refers_to(const Token* token, std::string_view name) {
  const std::string_view before = token[-1].text;
  return token->text == name && before != "." && before != "->" && before != "::";
}

bool is_text(const Value& value) {
  return std::holds_alternative<std::string>(value.variant());
}

}  // namespace

Rewriter::Rewriter(const SourceText& source, const LexedSource& lexed, const Macros& macros)
    : source_(&source), lexed_(&lexed), macros_(&macros) {}

void Rewriter::comment_out_pragmas(const AnnotatedKernel& kernel) {
  for (const PreprocessorLine* pragma : kernel.pragmas) {
    std::string comment = "//";
    for (const char c : pragma->text) {
      comment += c;
      if (c == '\n') comment += "//";
    }
    edits_.push_back({pragma->text, std::move(comment)});
  }
}

Rewriter::Uses Rewriter::uses_of(const AnnotatedKernel& kernel, std::string_view name) const {
  Uses uses;
  if (declares(kernel.template_parameters, name)) return uses;
  const bool is_parameter = declares(kernel.parameters, name);
  for (const Token* token = kernel.signature + 1; token < kernel.body; ++token) {
    const bool among_parameters = token > kernel.name && token < kernel.parameters_end;
    if (refers_to(token, name) && token != kernel.name && !(is_parameter && among_parameters)) {
      uses.substituted.push_back(token);
    }
  }
  if (is_parameter || kernel.body == kernel.body_end) return uses;

  uses.in_body = macros_->used_by_a_macro(name);
  for (const Token* token = kernel.body; token < kernel.body_end; ++token) {
    uses.in_body = uses.in_body || refers_to(token, name);
  }
  const PreprocessorLine* end = lexed_->lines.data() + lexed_->lines.size();
  for (const PreprocessorLine* line = kernel.pragmas.back();
       line < end && &lexed_->code[line->next_token] <= kernel.body_end; ++line) {
    if (&lexed_->code[line->next_token] <= kernel.body || is_condition(*line)) continue;
    // The first word of `#pragma unroll` is no use of a tunable called unroll.
    for (std::size_t i = 2; i < line->tokens.size(); ++i) {
      uses.in_body = uses.in_body || refers_to(&line->tokens[i], name);
    }
  }
  return uses;
}

void Rewriter::bind(const AnnotatedKernel& kernel, const TunedName& tuned, const Uses& uses,
                    const std::string& code) {
  for (const Token* token : uses.substituted) {
    if (substituted_.insert(token).second) edits_.push_back({token->text, code});
  }
  if (!uses.in_body) return;
  const std::string_view name = tuned.token->text;
  // The inner braces let the body declare the same name for itself.
  edits_.push_back({kernel.body->text.substr(1),
                    is_text(tuned.values.front())
                        ? fmt::format(" using {} [[maybe_unused]] = {}; {{", name, code)
                        : fmt::format(" [[maybe_unused]] constexpr auto {} = {}; {{", name, code)});
  edits_.push_back({kernel.body_end->text.substr(0, 0), "}"});
}

std::optional<std::string> Rewriter::expose(const AnnotatedKernel& kernel, const TunedName& tuned) {
  const std::string_view name = tuned.token->text;
  Uses uses = uses_of(kernel, name);
  if (macros_->definition(name) != nullptr) {
    if (!uses.in_body && uses.substituted.empty()) return std::nullopt;
    fail_at(*source_, name, "a #define has this name too: remove it, or guard it with #ifndef");
  }
  for (const Token* token : macros_->read_by_conditions(name)) {
    if (substituted_.count(token) == 0) uses.substituted.push_back(token);
  }
  if (!uses.in_body && uses.substituted.empty()) return std::nullopt;
  const Values& values = tuned.values;
  if (std::any_of(values.begin(), values.end(), is_text) &&
      !std::all_of(values.begin(), values.end(), is_text)) {
    fail_at(*source_, name, "the kernel uses this name, so it cannot be both numbers and types");
  }
  std::string macro = fmt::format("WARPGAUGE_TUNED_{}", name);
  bind(kernel, tuned, uses, macro);
  return macro;
}

void Rewriter::expose_fixed(const AnnotatedKernel& kernel, const TunedName& tuned) {
  const std::string_view name = tuned.token->text;
  if (macros_->definition(name) != nullptr) return;
  Uses uses = uses_of(kernel, name);
  for (const Token* token : macros_->read_by_conditions(name)) {
    const char* place = token->text.data();
    if (place > kernel.pragmas.front()->text.data() && place < kernel.body_end->text.data()) {
      uses.substituted.push_back(token);
    }
  }
  bind(kernel, tuned, uses, code_text(tuned.default_value));
}

std::string Rewriter::text() const {
  std::vector<const Edit*> order;
  order.reserve(edits_.size());
  for (const Edit& edit : edits_) order.push_back(&edit);
  const auto key = [](const Edit* edit) {
    return std::pair(edit->replaced.data(), edit->replaced.size());
  };
  std::stable_sort(order.begin(), order.end(),
                   [&](const Edit* a, const Edit* b) { return key(a) < key(b); });

  std::string result;
  std::size_t copied = 0;
  for (const Edit* edit : order) {
    const std::size_t start = edit->replaced.data() - source_->text.data();
    result.append(source_->text, copied, start - copied).append(edit->text);
    copied = start + edit->replaced.size();
  }
  return result.append(source_->text, copied);
}

}  // namespace warpgauge::detail
