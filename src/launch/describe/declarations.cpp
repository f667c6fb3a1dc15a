#include "launch/describe/declarations.hpp"

#include <algorithm>
#include <initializer_list>

#include "launch/describe/cursor.hpp"

namespace warpgauge::detail {
namespace {

bool is_any(const Token& token, std::initializer_list<std::string_view> texts) {
  return std::find(texts.begin(), texts.end(), token.text) != texts.end();
}

bool is_kernel_pragma(const PreprocessorLine& line) {
  return command_of(line) == "pragma" &&
         is_any(line.tokens[1], {"kernel", "kernel_launcher", "kernel_tuner"});
}

/// Such as __restrict__, __launch_bounds__ and __attribute__.
bool is_extension(const Token& token) {
  const std::string_view text = token.text;
  return text == "__restrict" ||
         (text.size() > 4 && text.substr(0, 2) == "__" && text.substr(text.size() - 2) == "__");
}

bool opens_group(const Token& token) {
  return is_any(token, {"(", "[", "{"});
}

/// Moves past one token, or past everything up to its partner if it is a bracket.
void skip_item(Cursor& cursor) {
  const Token& first = cursor.next();
  for (int depth = opens_group(first) ? 1 : 0; depth > 0;) {
    if (cursor.at_end()) cursor.fail(first, "this bracket is never closed");
    const Token& token = cursor.next();
    if (opens_group(token)) ++depth;
    if (is_any(token, {")", "]", "}"})) --depth;
  }
}

/// The `a` of `float (*a)[4]`, given the parenthesis.
const Token* name_in_declarator(const Token* open) {
  if (open->text != "(" || !is_any(open[1], {"*", "&"})) return nullptr;
  const Token* token = open + 1;
  while (is_any(*token, {"*", "&", "const"}) || is_extension(*token)) ++token;
  return token->kind == TokenKind::identifier ? token : nullptr;
}

/// Takes a token outside all brackets and before any default. `typed`: a type has been seen.
void note_token(const Token& token, DeclaredParameter& parameter, bool& typed) {
  const bool keyword_type = is_any(token, {"bool", "char", "short", "int", "long", "signed",
                                           "unsigned", "float", "double", "void", "auto"});
  const bool qualifier = is_any(token, {"const", "volatile", "struct", "enum", "template"});
  if (token.text == "=") {
    parameter.has_default = true;
  } else if (token.text == "...") {
    parameter.is_pack = true;
  } else if (is_any(token, {"typename", "class"})) {
    parameter.is_type = typed = true;
  } else if (is_any(token, {"::", "<"})) {
    // What looked like the name was part of a type.
    parameter.name = {};
    parameter.is_type = false;
  } else if (const Token* inner = name_in_declarator(&token)) {
    parameter.name = inner->text;
  } else if (token.kind == TokenKind::identifier && !qualifier && !is_extension(token)) {
    if (typed && !keyword_type && (&token)[-1].text != "::") parameter.name = token.text;
    typed = true;
  }
}

/// Stops at the comma or at `closing`.
DeclaredParameter read_parameter(Cursor& cursor, const Token& opening, std::string_view closing) {
  DeclaredParameter parameter{&cursor.peek(), {}};
  bool typed = false;
  for (int angles = 0;; skip_item(cursor)) {
    const Token& token = cursor.peek();
    if (cursor.at_end() || token.text == ";") cursor.fail(opening, "this bracket is never closed");
    if (token.text == closing && (angles == 0 || closing == ")")) return parameter;
    if (angles == 0 && token.text == ",") return parameter;
    if (angles == 0 && !parameter.has_default) note_token(token, parameter, typed);
    if (parameter.name.data() == token.text.data()) parameter.place = &token;
    if (token.text == "<" && (&token)[-1].kind == TokenKind::identifier) ++angles;
    if (token.text == ">" && angles > 0) --angles;
  }
}

std::vector<DeclaredParameter> read_parameters(Cursor& cursor, std::string_view opening,
                                               std::string_view closing) {
  const Token& first = cursor.peek();
  cursor.expect(opening);
  std::vector<DeclaredParameter> parameters;
  if (cursor.accept(closing)) return parameters;
  do {
    parameters.push_back(read_parameter(cursor, first, closing));
  } while (cursor.next().text == ",");
  return parameters;
}

/// Attributes, and macros that stand for them, look like calls too: the name is the last call that
/// is not a known attribute.
void read_signature(Cursor& cursor, AnnotatedKernel& kernel) {
  kernel.signature = &cursor.peek();
  bool global = false;
  bool constrained = false;
  while (!cursor.at_end() && !is_any(cursor.peek(), {"{", "}", ";"})) {
    const Token& token = cursor.peek();
    global = global || token.text == "__global__";
    constrained = constrained || (kernel.name != nullptr && token.text == "requires");
    const bool call = token.kind == TokenKind::identifier && (&token)[1].text == "(";
    if (call && !constrained && !is_extension(token) && !is_any(token, {"noexcept", "throw"})) {
      kernel.name = &token;
    }
    skip_item(cursor);
  }
  if (!global || kernel.name == nullptr) {
    cursor.fail(*kernel.signature, "expected a __global__ function after #pragma kernel");
  }
}

void read_body(Cursor& cursor, AnnotatedKernel& kernel) {
  kernel.body = kernel.body_end = &cursor.peek();
  if (cursor.accept(";")) return;
  cursor.expect("{");
  while (cursor.peek().text != "}" || cursor.peek().depth != kernel.body->depth) {
    if (cursor.at_end()) cursor.fail(*kernel.body, "this bracket is never closed");
    cursor.next();
  }
  kernel.body_end = &cursor.peek();
}

/// Follows the namespaces from the start of the code.
class NamespaceTracker {
 public:
  explicit NamespaceTracker(const Token& first) : token_(&first) {}

  /// Such as "a::b::". Calls must move forwards.
  const std::string& prefix_at(const Token& place) {
    for (; token_ < &place; ++token_) {
      if (token_->text == "namespace") {
        pending_ = "";
      } else if (token_->text == "}" && !open_.empty() && token_->depth <= open_.back().depth) {
        prefix_.resize(open_.back().outer_length);
        open_.pop_back();
      } else if (pending_) {
        continue_heading();
      }
    }
    return prefix_;
  }

 private:
  struct Open {
    int depth;
    std::size_t outer_length;
  };

  void continue_heading() {
    // Names within attributes are followed by something else.
    if (token_->kind == TokenKind::identifier && is_any(token_[1], {"::", "{"})) {
      pending_->append(token_->text).append("::");
    } else if (token_->text == "{") {
      // Both branches of a conditional may open the namespace.
      if (open_.empty() || open_.back().depth < token_->depth) {
        open_.push_back({token_->depth, prefix_.size()});
        prefix_ += *pending_;
      }
      pending_.reset();
    } else if (token_->text == ";") {
      pending_.reset();
    } else if (token_->text == "]") {
      pending_->clear();
    }
  }

  const Token* token_;
  std::optional<std::string> pending_;  // between the keyword and the brace
  std::string prefix_;
  std::vector<Open> open_;
};

void read_declaration(const SourceText& source, const Token& first, NamespaceTracker& namespaces,
                      AnnotatedKernel& kernel) {
  Cursor cursor(source, first);
  if (cursor.accept("template")) kernel.template_parameters = read_parameters(cursor, "<", ">");
  read_signature(cursor, kernel);
  read_body(cursor, kernel);

  Cursor list(source, kernel.name[1]);
  kernel.parameters = read_parameters(list, "(", ")");
  kernel.parameters_end = &list.peek() - 1;

  const Token* start = kernel.name;
  while (start - kernel.signature >= 2 && start[-1].text == "::" && start[-2].text != "void" &&
         start[-2].kind == TokenKind::identifier) {
    start -= 2;
  }
  kernel.qualified_name = namespaces.prefix_at(first);
  for (; start <= kernel.name; ++start) kernel.qualified_name += start->text;
}

}  // namespace

bool declares(const std::vector<DeclaredParameter>& parameters, std::string_view name) {
  return std::any_of(parameters.begin(), parameters.end(),
                     [&](const DeclaredParameter& parameter) { return parameter.name == name; });
}

std::vector<AnnotatedKernel> annotated_kernels(const SourceText& source, const LexedSource& lexed) {
  std::vector<AnnotatedKernel> kernels;
  NamespaceTracker namespaces(lexed.code.front());
  bool branched = false;
  for (const PreprocessorLine& line : lexed.lines) {
    branched = branched || starts_next_branch(line);
    if (!is_kernel_pragma(line)) continue;
    const Token& following = lexed.code[line.next_token];
    if (kernels.empty() || kernels.back().pragmas.front()->next_token != line.next_token) {
      if (!kernels.empty() && &following <= kernels.back().body_end) {
        fail_at(source, line.text, "#pragma kernel belongs above the kernel, not inside it");
      }
      read_declaration(source, following, namespaces, kernels.emplace_back());
    } else if (branched) {
      fail_at(source, line.text, "#if cannot choose between #pragma kernel lines");
    }
    kernels.back().pragmas.push_back(&line);
    branched = false;
  }
  return kernels;
}

}  // namespace warpgauge::detail
