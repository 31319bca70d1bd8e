#pragma once

// The two ways into the grammar.

#include "grammar/statements.hpp"

namespace percuda::grammar {

struct start_of_text : seq<opt<text<"\xEF\xBB\xBF">>, gap> {};

struct file
    : node<Kind::Block, start_of_text, star<statement>, expect<Problem::Statement, sor<eof, end_marker>>> {};

struct leading_sub : seq<start_of_text, expect<Problem::Sub, strict<sor<named_sub, anonymous_sub>>>> {};

}  // namespace percuda::grammar
