#pragma once

// The valid Perl that has no node in the AST: what to call it, and the way round it.

#include <string_view>

#include "src/syntax/ast.hpp"

namespace percuda::syntax::unsupported {

struct Construct {
  std::string_view name;
  std::string_view way_round;
};

inline ast::ExprPtr at(Span span, Construct construct) {
  return std::make_shared<const ast::Expr>(
      ast::Expr{span, ast::Unsupported{std::string(construct.name), std::string(construct.way_round)}});
}

inline constexpr std::string_view in_the_caller = "do this in the Perl code that calls the kernel";
inline constexpr std::string_view pass_the_result =
    "do this before the call, and pass the result as an argument";

inline constexpr Construct regex{"a regular expression", pass_the_result};
inline constexpr Construct split_pattern{"`split` with a regular expression",
                                         "split on literal text, on `//` or on `' '`"};
inline constexpr Construct substitution{"a substitution with a regular expression", pass_the_result};
inline constexpr Construct command{"running a command", pass_the_result};
inline constexpr Construct heredoc{"a here-document", "write the text as a quoted string"};
inline constexpr Construct readline{"file I/O with <...>", pass_the_result};
inline constexpr Construct handle{"I/O on a file handle", in_the_caller};
inline constexpr Construct file_test{"a file test", pass_the_result};
inline constexpr Construct format{"a format", in_the_caller};
inline constexpr Construct version{"a version string", "write a number with one decimal point at most"};
inline constexpr Construct escape{"an escape that changes case or names a character",
                                  "write the bytes themselves"};
inline constexpr Construct joined_key{"a hash key made of a list", "use nested arrays or nested hashes"};
inline constexpr Construct index_value_slice{"an index/value slice", "take a plain slice with @"};

inline constexpr Construct glob{"a glob", "use a variable declared with `my`"};
inline constexpr Construct sub_as_operand{"asking about a sub with `&`", "use the code reference itself"};
inline constexpr Construct method_call{"a call of a method that is in a variable", "name the method"};
inline constexpr Construct isa{"`isa` on an object", pass_the_result};
inline constexpr Construct smartmatch{"smartmatch", "compare with `==`, or use List::Util's `any`"};
inline constexpr Construct string_bit_operator{"a bit operator on strings",
                                               "use `&`, `|`, `^` or `~` on numbers"};

inline constexpr Construct eval{"`eval` of a string", "write the code in the sub"};
inline constexpr Construct try_catch{"`try` in any form but `try {...} catch ($error) {...}`",
                                     "use that form, or `eval`"};
inline constexpr Construct do_file{"`do` of a file", "move the code into this file"};
inline constexpr Construct go_to{"`goto`", "use a loop with `next` or `last`"};
inline constexpr Construct computed_label{"a computed label", "name the label"};
inline constexpr Construct phase_block{"a block that runs at another time", in_the_caller};
inline constexpr Construct given_when{"`given` and `when`", "use `if` and `elsif`"};
inline constexpr Construct ellipsis{"the placeholder `...`", "write the code, or `die`"};
inline constexpr Construct several_loop_variables{"a loop with several variables", "loop over the indices"};
inline constexpr Construct conditional_default{"a default with `//=` or `||=`",
                                               "assign it in the sub's body"};

}  // namespace percuda::syntax::unsupported
