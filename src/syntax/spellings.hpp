#pragma once

// How Perl writes the tree's operators.

#include <optional>
#include <string_view>

#include "src/syntax/ast.hpp"

namespace percuda::ast {

std::string_view spelling(BinaryOp op);
std::string_view spelling(UnaryOp op);
std::string_view spelling(Declarator declarator);
std::string_view spelling(LoopJump jump);

// `++` or `--`, on either side.
bool is_increment(UnaryOp op);

std::optional<BinaryOp> find_binary_op(std::string_view text);
std::optional<UnaryOp> find_prefix_op(std::string_view text);
std::optional<Declarator> find_declarator(std::string_view text);
std::optional<LoopJump> find_loop_jump(std::string_view text);

}  // namespace percuda::ast
