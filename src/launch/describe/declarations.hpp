// Finds the kernels that have `#pragma kernel` lines, and reads their declarations.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "launch/describe/source_file.hpp"
#include "launch/describe/tokens.hpp"

namespace warpgauge::detail {

struct DeclaredParameter {
  const Token* place;
  std::string_view name;  // empty when it has none
  bool is_type = false;
  bool is_pack = false;
  bool has_default = false;
};

/// Points into a LexedSource.
struct AnnotatedKernel {
  std::vector<const PreprocessorLine*> pragmas;
  std::string qualified_name;
  std::vector<DeclaredParameter> template_parameters;
  std::vector<DeclaredParameter> parameters;

  const Token* signature = nullptr;  // the first token after any template header
  const Token* name = nullptr;
  const Token* parameters_end = nullptr;  // the closing parenthesis
  const Token* body = nullptr;            // the opening brace, or a prototype's semicolon
  const Token* body_end = nullptr;        // the closing brace, or the same semicolon
};

bool declares(const std::vector<DeclaredParameter>& parameters, std::string_view name);

/// In the order of the source. Throws PragmaError.
std::vector<AnnotatedKernel> annotated_kernels(const SourceText& source, const LexedSource& lexed);

}  // namespace warpgauge::detail
