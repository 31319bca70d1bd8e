#pragma once

#include <map>
#include <optional>

#include "src/syntax/ast.hpp"

namespace percuda::syntax {

// What a `tr` makes of each byte that it finds; nothing if it deletes it.
using ByteMap = std::map<unsigned char, std::optional<char>>;

// A CountCharacters if it changes nothing, and else a Transliterate.
inline decltype(ast::Expr::node) transliteration(ast::ExprPtr target, const ByteMap& map, bool squeezes,
                                                 bool gives_copy) {
  std::string kept;
  std::string replacements;
  std::string deleted;
  for (const auto& [byte, replacement] : map) {
    (replacement ? kept : deleted) += static_cast<char>(byte);
    if (replacement) replacements += *replacement;
  }
  if (kept == replacements && deleted.empty() && !squeezes && !gives_copy)
    return ast::CountCharacters{std::move(target), kept};
  return ast::Transliterate{std::move(target), kept + deleted, replacements, squeezes, gives_copy};
}

}  // namespace percuda::syntax
