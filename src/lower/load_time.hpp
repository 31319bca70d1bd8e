#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "src/lower/names.hpp"

namespace percuda {

// The code that perl may run between loading a program and the first call of its kernel.
struct LoadTimeCode {
  std::vector<const ast::Stmt*> statements;  // All that are outside the subs.
  std::vector<const ast::Sub*> subs;         // Those that they name, and those that these name.
  const ast::Sub* kernel = nullptr;          // It is not among them.
};

LoadTimeCode find_load_time_code(std::vector<const ast::Stmt*> statements, std::span<const NamedSub> subs,
                                 const ast::Sub* kernel);

// Where the text first mentions a variable of this name, under any sigil and in any package.
std::optional<Span> find_mention(Span within, const std::string& name);

// The declarations that a statement of this expression makes for those that follow it.
std::vector<const ast::Expr*> declarations_in(const ast::Expr& expr);

// The name without its package. A sigil stays.
std::string unqualified(const std::string& name);

}  // namespace percuda
