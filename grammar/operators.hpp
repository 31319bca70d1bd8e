#pragma once

// One rule for each level of perlop's table, from the tightest to the loosest.

#include "grammar/terms.hpp"

namespace percuda::grammar {

// An operator that is not the start of a longer one.
template <Spelling S, Spelling NotNext>
using op = seq<text<S>, not_at<one_of<NotNext>>>;

template <class Rule>
using operand = expect<Problem::Operand, Rule>;

template <Kind K, class Operand, class... Operators>
using infix = extend<K, operator_token<Operators...>, operand<Operand>>;

template <class Operand, class... Operators>
using left_associative = seq<Operand, star<infix<Kind::Binary, Operand, Operators...>>>;

// The bit operators on strings: `|.` and its like.
template <Spelling S>
using string_bit_op = seq<text<S>, one<'.'>, not_at<sor<digit, one<'='>>>>;

struct step_operator : operator_token<text<"++">, text<"--">> {};
struct step_level : sor<node<Kind::Prefix, step_operator, operand<postfix_term>>,
                        seq<postfix_term, opt<extend<Kind::Postfix, step_operator>>>> {};

// `**` binds tighter than a sign on its left, but takes one on its right: -2**-2 is -(2**(-2)).
struct sign_level;
struct power_level : seq<step_level, opt<infix<Kind::Binary, nested<sign_level>, op<"**", "=">>>> {};
struct sign_operator
    : operator_token<op<"-", "=>">, op<"+", "=">, op<"!", "=">, string_bit_op<"~">, one_of<"~\\">> {};
struct sign_level : sor<power_level, node<Kind::Prefix, sign_operator, operand<nested<sign_level>>>> {};

struct binding_level : left_associative<sign_level, text<"=~">, text<"!~">> {};

// `x3` repeats three times.
struct repeat_operator : seq<one<'x'>, not_at<sor<word_start, one<'='>>>> {};
struct product_level
    : left_associative<binding_level, op<"*", "*=">, op<"/", "/=">, op<"%", "=">, repeat_operator> {};
struct sum_level : left_associative<product_level, op<"+", "+=">, op<"-", "-=">, op<".", ".=">> {};
struct shift_level : left_associative<sum_level, op<"<<", "=">, op<">>", "=">> {};

// Named unary operators rank here: see unary_operand.

struct isa_level : seq<shift_level, opt<infix<Kind::Binary, shift_level, word<"isa">>>> {};
struct relational_level
    : seq<isa_level, star<infix<Kind::Relational, isa_level, op<"<=", ">">, text<">=">, op<"<", "<=">,
                                op<">", ">">, word<"lt">, word<"gt">, word<"le">, word<"ge">>>> {};
struct equality_level
    : seq<relational_level, sor<infix<Kind::Binary, relational_level, text<"<=>">, word<"cmp">, text<"~~">>,
                                star<infix<Kind::Equality, relational_level, text<"==">, text<"!=">,
                                           word<"eq">, word<"ne">>>>> {};

template <Spelling S>
using bit_op = sor<string_bit_op<S>, seq<text<S>, not_at<sor<text<S>, one<'='>, text<".=">>>>>;

struct bit_and_level : left_associative<equality_level, bit_op<"&">> {};
struct bit_or_level : left_associative<bit_and_level, bit_op<"|">, bit_op<"^">> {};
struct and_level : left_associative<bit_or_level, op<"&&", "=">> {};
struct or_level : left_associative<and_level, op<"||", "=">, op<"^^", "=">, op<"//", "=">> {};
struct range_level : seq<or_level, opt<infix<Kind::Binary, or_level, text<"...">, text<"..">>>> {};

struct ternary_level
    : seq<range_level, opt<extend<Kind::Ternary, symbol<"?">,
                                  nested<operand<assignment>, expect<Problem::Colon, symbol<":">>,
                                         operand<ternary_level>>>>> {};

struct compound_operator : sor<text<"**">, text<"||">, text<"&&">, text<"^^">, text<"//">, text<"<<">,
                               text<">>">, seq<one_of<"&|^">, opt<one<'.'>>>, one_of<"+-*/%x.">> {};
struct assignment : seq<ternary_level, opt<infix<Kind::Assignment, nested<assignment>, op<"=", "=~>">,
                                                 seq<compound_operator, one<'='>>>>> {};

struct comma_list : seq<assignment, opt<extend<Kind::Comma, plus<comma, opt<assignment>>>>> {};

// List operators and `not` rank here: see list_after and not_term.

struct low_and_level : left_associative<comma_list, word<"and">> {};
struct expression : left_associative<low_and_level, word<"or">, word<"xor">> {};

}  // namespace percuda::grammar
