#pragma once

// Blanks, comments, POD, words and brackets. A token takes the gap that follows it.

#include <algorithm>
#include <array>
#include <cstddef>
#include <utility>

#include "grammar/markers.hpp"

namespace percuda::grammar {

// A string literal as a template argument.
template <std::size_t Size>
struct Spelling {
  // NOLINTNEXTLINE(google-explicit-constructor, modernize-avoid-c-arrays)
  constexpr Spelling(const char (&literal)[Size]) { std::copy_n(literal, Size - 1, letters.begin()); }
  std::array<char, Size - 1> letters{};
};

template <template <char...> class Rule, Spelling S, std::size_t... Indices>
Rule<S.letters[Indices]...> spell(std::index_sequence<Indices...>);

template <Spelling S>
using text = decltype(spell<pegtl::string, S>(std::make_index_sequence<S.letters.size()>{}));

template <Spelling S>
using one_of = decltype(spell<one, S>(std::make_index_sequence<S.letters.size()>{}));

// Bytes past ASCII are letters, as under `use utf8`.
struct high_byte : pegtl::not_range<'\0', '\x7F'> {};
struct word_start : sor<pegtl::identifier_first, high_byte> {};
struct word_letter : sor<pegtl::identifier_other, high_byte> {};
struct identifier : seq<word_start, star<word_letter>> {};
struct qualified_name : seq<opt<text<"::">>, identifier, star<text<"::">, star<word_letter>>> {};

struct line_start : marked<role::LineStart{}> {};
// Also steps over the bodies of the here-documents that began on the line.
struct line_break : marked<role::LineBreak{}, one<'\n'>> {};
struct rest_of_line : star<not_one<'\n'>> {};
struct blanks : star<pegtl::blank> {};
struct comment : seq<one<'#'>, rest_of_line> {};

struct pod_end : seq<text<"\n=cut">, not_at<pegtl::alpha>, rest_of_line> {};
struct pod : seq<one<'='>, pegtl::alpha, until<sor<pod_end, eof>, any>> {};
// Inside a statement, a line such as `=abs($v);` is the rest of an assignment.
struct inner_pod : seq<line_start, ahead<one<'='>, identifier, sor<pegtl::space, eof>>, pod> {};

struct gap : marked<role::Gap{}, star<sor<one_of<" \t\r\f\v">, line_break, comment, inner_pod>>> {};

template <class... Rules>
using token = seq<Rules..., gap>;

template <Spelling S>
using symbol = token<text<S>>;

template <Spelling S>
using word = seq<text<S>, not_at<sor<word_letter, text<"::">>>>;

template <Spelling... S>
using keyword = token<sor<word<S>...>>;

// A keyword or an operator that the tree keeps.
template <class... Alternatives>
using operator_token = token<node<Kind::Operator, sor<Alternatives...>>>;

template <WordClass Class>
using word_of = marked<role::Word{Class}, qualified_name>;

struct name : token<node<Kind::Name, qualified_name>> {};
struct fat_comma : symbol<"=>"> {};
struct comma : sor<symbol<",">, fat_comma> {};
struct end_marker : sor<word<"__END__">, word<"__DATA__">> {};

// These leave the gap after the closing bracket, which in a string is text.
template <char Open, char Close, Problem Unclosed, class... Rules>
using bracketed = seq<ahead<one<Open>>, nested<any, gap, Rules..., expect<Unclosed, one<Close>>>>;

template <class... Rules>
using in_parentheses = bracketed<'(', ')', Problem::CloseParenthesis, Rules...>;
template <class... Rules>
using in_brackets = bracketed<'[', ']', Problem::CloseBracket, Rules...>;
template <class... Rules>
using in_braces = bracketed<'{', '}', Problem::CloseBrace, Rules...>;

// The rules through which the grammar recurses.
struct expression;
struct comma_list;
struct assignment;
struct shift_level;
struct postfix_term;
struct untrimmed_block;
struct anonymous_sub;

struct block : token<untrimmed_block> {};
struct required_block : expect<Problem::Block, block> {};
struct required_expression : expect<Problem::Expression, expression> {};

}  // namespace percuda::grammar
