#pragma once

#include <optional>
#include <span>

#include "src/core/table.hpp"
#include "src/syntax/ast.hpp"

namespace percuda::core {

// The items as data, if there are many and all are literals. Arrays and hashes of literals count if it
// `may_nest`.
std::optional<Table> as_large_table(std::span<const ast::ExprPtr> items, bool may_nest);

}  // namespace percuda::core
