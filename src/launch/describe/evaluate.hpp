// Gives expressions their values. Everything here throws std::invalid_argument.
#pragma once

#include <string>

#include <warpgauge/launch/builder.hpp>

#include "launch/describe/device_attributes.hpp"

namespace warpgauge::detail {

/// Stops texts from doubling at every join.
constexpr std::size_t kMaxJoinedBytes = 4096;

/// What is known at some moment. The rest is null.
struct Scope {
  const Parameters* configuration = nullptr;
  const DeviceAttributes* device = nullptr;
  const ArgumentView* arguments = nullptr;
  const ProblemSize* problem = nullptr;
};

/// Allocates nothing for numbers.
Value evaluate(const Expr& expr, const Scope& scope = {});
bool holds(const Expr& condition, const Scope& scope);

/// Replaces what the scope knows, and what follows from that, by literals.
Expr fold(const Expr& expr, const Scope& scope);

/// As the compiler should read it: a real stays a real.
std::string code_text(const Value& value);

}  // namespace warpgauge::detail
