// The expression language of `#pragma kernel` lines.
#pragma once

#include <functional>
#include <optional>
#include <string_view>

#include <warpgauge/launch/expr.hpp>

#include "launch/describe/cursor.hpp"

namespace warpgauge::detail {

using NameLookup = std::function<std::optional<Expr>(std::string_view name)>;

/// Reads one expression, and leaves the cursor after it. Throws PragmaError.
Expr parse_expr(Cursor& cursor, const NameLookup& lookup);

}  // namespace warpgauge::detail
