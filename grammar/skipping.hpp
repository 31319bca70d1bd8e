#pragma once

// The last resort for Perl that the other rules do not know: stepping over it by its quotes and brackets.

#include "grammar/quotes.hpp"

namespace percuda::grammar {

struct skipped_item;

template <char Open, char Close>
using skipped_group = seq<one<Open>, gap, nested<star<sor<skipped_item, symbol<";">>>>, one<Close>>;

struct skipped_braces : skipped_group<'{', '}'> {};
struct skipped_variable : sor<seq<one_of<"$@%&">, opt<one<'#'>>, star<one<'$'>>, variable_name>,
                              seq<one<'$'>, one_of<"\"#'/;]`">>> {};
// Words that quote nothing here, whatever they are: `{s}`, `y => 1`, `->q`.
struct skipped_word
    : sor<seq<identifier, ahead<blanks, sor<one<'}'>, fat_comma>>>, seq<text<"->">, identifier>> {};
struct skipped_operand
    : sor<skipped_variable, skipped_word, digits, skipped_group<'(', ')'>, skipped_group<'[', ']'>,
          skipped_braces, quoted_by<'"'>, word_of<WordClass::Nullary>> {};

// After an operand these are operators. Anywhere else they start a pattern or a here-document.
struct skipped_operator : sor<text<"//">, one<'/'>, seq<text<"<<">, not_at<sor<word_start, quote_mark>>>> {};
struct skipped_item : sor<seq<token<skipped_operand>, opt<token<skipped_operator>>>, quotation,
                          token<quoted_words>, token<not_at<word<"Kernel">>, qualified_name>,
                          token<not_at<word_start>, not_one<'(', ')', '[', ']', '{', '}', ';'>>> {};

// A statement ends at a semicolon or after braces. What is left of it is then read as another.
struct skipped_end : sor<symbol<";">, token<skipped_braces>> {};
struct skipped_statement
    : sor<skipped_end, seq<skipped_item, until<sor<skipped_end, ahead<sor<one<'}'>, eof>>>, skipped_item>>> {
};

}  // namespace percuda::grammar
