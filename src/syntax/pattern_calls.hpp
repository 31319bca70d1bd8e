#pragma once

// The names of the Calls that stand for regular expressions in a tree that was read from ops. The arguments
// of the first four are: a string, literal flags, one more operand, and the parts of the pattern.

#include <string_view>

namespace percuda::ast::pattern_calls {

inline constexpr std::string_view match = "m//";        // Its one more operand is unused.
inline constexpr std::string_view substitute = "s///";  // the replacement
inline constexpr std::string_view split = "split//";    // the limit
inline constexpr std::string_view quote = "qr//";       // Only its flags and its pattern are used.
inline constexpr std::string_view group = "$&";  // Of a literal number, which is 0 for the whole match.

}  // namespace percuda::ast::pattern_calls
