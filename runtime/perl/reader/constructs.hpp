#pragma once

// What only ops can show, beside the constructs that the parser refuses too.

#include "src/syntax/unsupported.hpp"

namespace percuda::perl::reader::unsupported {

using namespace syntax::unsupported;

inline constexpr Construct deep_nesting{"code that is nested this deeply",
                                        "split it into several statements"};
inline constexpr Construct skipped_declaration{"a variable whose `my` never runs",
                                               "declare it with `state`, or outside the sub"};
inline constexpr Construct hidden_sort_variable{"the package's $a or $b beside a `my` variable of that name",
                                                "rename the `my` variable"};
inline constexpr Construct overloaded_number{"numbers that `use bigint` or its like overloads",
                                             "end its scope before the sub"};
inline constexpr Construct constant_object{"a constant that is an object, or both a number and other text",
                                           "pass its value as an argument"};
inline constexpr Construct wide_text{"a string with characters beyond ASCII",
                                     "write its bytes as \\xC3\\xA9"};
inline constexpr Construct use_bytes{"a string function under `use bytes`",
                                     "encode the string before the call"};
inline constexpr Construct constant_sub{"an anonymous sub that is a constant", "leave out its prototype"};
inline constexpr Construct state_sub{"a `state` sub inside another", "declare it with `my`"};
inline constexpr Construct sub_for_block{
    "a code reference, or a block with `return` or `shift`, for a function that takes a block",
    "write a block whose last statement gives the value"};
inline constexpr Construct list_references{"references to the items of a list", "take one at a time"};
inline constexpr Construct reference_alias{"an assignment to a reference", "use the reference itself"};
inline constexpr Construct deferred_block{"`defer` or `finally`", "put the code at the end of the block"};
inline constexpr Construct block_with_continue{"`continue` after a bare block",
                                               "put the code after the block"};
inline constexpr Construct frame_in_loop{"`return`, `wantarray` or @_ in a loop that is compiled by itself",
                                         "use `last`, and variables"};
inline constexpr Construct signature{"this kind of signature", "take the arguments by position"};

}  // namespace percuda::perl::reader::unsupported
