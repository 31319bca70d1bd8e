#pragma once

// Strings, and the operators that quote their operands.

#include "grammar/variables.hpp"

namespace percuda::grammar {

// In a string, a subscript follows with no gap, and `${name}` takes none.
struct inner_subscripts : seq<opt<sor<index, key>>, star<opt<text<"->">>, sor<arrow_index, arrow_key>>,
                              opt<text<"->">, postfix_array>> {};
struct inner_scalar
    : sor<last_index, node<Kind::Scalar, one<'$'>, braced_name>, seq<scalar, inner_subscripts>> {};
struct inner_array : seq<node<Kind::Array, one<'@'>, referent>, opt<sor<index, key>>> {};
struct inner_text : node<Kind::Text, sor<plus<sor<seq<one<'\\'>, any>, not_one<'$', '@'>>>, any>> {};

struct interpolated_content : star<sor<inner_scalar, inner_array, inner_text>> {};
struct raw_content : node<Kind::Text, star<any>> {};

// Right after the operator's name, `#` is a delimiter and starts no comment.
struct gap_before_delimiter : opt<ahead<pegtl::space>, gap> {};

template <class Content>
using quoted = seq<gap_before_delimiter, expect<Problem::Quote, delimited<Content>>>;

template <char Delimiter, class Content = raw_content>
using quoted_by = seq<ahead<one<Delimiter>>, delimited<Content>>;

struct flags : star<pegtl::alpha> {};
struct two_parts : seq<gap_before_delimiter, delimited<raw_content, true>, quoted<raw_content>, flags> {};

struct plain_string : node<Kind::PlainString, sor<quoted_by<'\''>, seq<word<"q">, quoted<raw_content>>>> {};
struct interpolated_string
    : node<Kind::Interpolated,
           sor<quoted_by<'"', interpolated_content>, seq<word<"qq">, quoted<interpolated_content>>>> {};
struct quoted_words : node<Kind::Words, word<"qw">, quoted<raw_content>> {};
struct command : node<Kind::Command, sor<quoted_by<'`'>, seq<word<"qx">, quoted<raw_content>>>> {};
struct regex
    : node<Kind::Regex, sor<quoted_by<'/'>, seq<sor<word<"m">, word<"qr">>, quoted<raw_content>>>, flags> {};
struct substitution : node<Kind::Substitution, word<"s">, two_parts> {};
struct transliteration : node<Kind::Transliteration, sor<word<"tr">, word<"y">>, two_parts> {};

struct quote_mark : one_of<"\"'`"> {};
struct heredoc_tag : sor<seq<opt<one<'\\'>>, node<Kind::Text, identifier>>,
                         seq<blanks, ahead<quote_mark>, delimited<raw_content>>> {};
struct heredoc : node<Kind::Heredoc, marked<role::Heredoc{}, text<"<<">, opt<one<'~'>>, heredoc_tag>> {};
struct readline
    : node<Kind::Readline,
           sor<text<"<<>>">, seq<one<'<'>, not_at<one_of<"<=">>, until<one<'>'>, not_one<'\n', ';'>>>>> {};

struct quotation
    : token<sor<plain_string, interpolated_string, command, regex, substitution, transliteration, heredoc>> {
};

}  // namespace percuda::grammar
