#pragma once

#include <functional>
#include <optional>
#include <span>

#include "src/core/core.hpp"
#include "src/core/table.hpp"
#include "src/syntax/ast.hpp"

namespace percuda::core {

// Gives the one value of an expression, or null if it has several, or needs statements.
using LowerItem = std::function<ExprPtr(const ast::Expr&)>;

// The items as data, if there are many and all are constant. Arrays and hashes of such items count if it
// `may_nest`.
std::optional<Table> as_large_table(std::span<const ast::ExprPtr> items, bool may_nest,
                                    const LowerItem& lower);

}  // namespace percuda::core
