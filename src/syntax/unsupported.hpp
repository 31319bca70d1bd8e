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
inline constexpr std::string_view use_an_array =
    "keep the values in an array, with constants for the indices";
inline constexpr std::string_view call_by_name = "call a named sub of the same file";

inline constexpr Construct regex{"a regular expression", pass_the_result};
inline constexpr Construct substitution{"a substitution with a regular expression", pass_the_result};
inline constexpr Construct transliteration{"a transliteration", pass_the_result};
inline constexpr Construct command{"running a command", pass_the_result};
inline constexpr Construct heredoc{"a here-document", "write the text as a quoted string"};
inline constexpr Construct readline{"file I/O with <...>", pass_the_result};
inline constexpr Construct handle{"I/O on a file handle", in_the_caller};
inline constexpr Construct file_test{"a file test", pass_the_result};
inline constexpr Construct format{"a format", in_the_caller};
inline constexpr Construct version{"a version string", "write a number with one decimal point at most"};
inline constexpr Construct escape{"an escape that changes case or names a character",
                                  "write the bytes themselves"};
inline constexpr Construct hash{"a hash", use_an_array};
inline constexpr Construct hash_element{"a hash element", use_an_array};
inline constexpr Construct index_value_slice{"an index/value slice", "take a plain slice with @"};
inline constexpr Construct dereference{"a reference to anything but an array",
                                       "use the value itself, or an array"};
inline constexpr Construct glob{"a glob", "use a variable declared with `my`"};
inline constexpr Construct code_reference{"a reference to a sub", call_by_name};
inline constexpr Construct code_call{"a call through a code reference", call_by_name};
inline constexpr Construct shared_arguments{"`&name` without parentheses", "pass the arguments: `name(@_)`"};
inline constexpr Construct method_call{"a method call on an object or a class", pass_the_result};
inline constexpr Construct isa{"`isa` on an object", pass_the_result};
inline constexpr Construct named_comparator{"`sort` with a named comparison",
                                            "use a block: `sort { $a <=> $b }`"};
inline constexpr Construct smartmatch{"smartmatch", "compare with `==`, or use List::Util's `any`"};
inline constexpr Construct string_bit_operator{"a bit operator on strings",
                                               "use `&`, `|`, `^` or `~` on numbers"};
inline constexpr Construct local{"`local`", "copy the value to a variable declared with `my`"};
inline constexpr Construct eval{"`eval`",
                                "test for the failure beforehand, or put `eval` around the kernel's call"};
inline constexpr Construct try_catch{
    "`try`", "test for the failure beforehand, or put `try` around the kernel's call"};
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
