#pragma once

// Terms: a head, then its suffixes. Operators that are words and take what follows them count as heads.

#include "grammar/calls.hpp"

namespace percuda::grammar {

struct bareword : seq<token<node<Kind::Bareword, opt<one<'-'>>, identifier>>, ahead<fat_comma>> {};

struct parentheses : node<Kind::Parentheses, arguments_in_parentheses> {};
struct list_term : seq<token<sor<parentheses, quoted_words>>, opt<token<index>, further_subscripts>> {};
struct anonymous_array : token<node<Kind::AnonymousArray, in_brackets<opt<expression>>>> {};
struct anonymous_hash : token<node<Kind::AnonymousHash, in_braces<opt<expression>>>> {};

template <Kind K, char Sigil>
using named = node<K, one<Sigil>, blanks, node<Kind::Name, qualified_name>>;

struct new_variable : token<sor<named<Kind::Scalar, '$'>, named<Kind::Array, '@'>, named<Kind::Hash, '%'>>> {
};
struct new_list_item : sor<new_variable, node<Kind::Call, token<node<Kind::Name, word<"undef">>>>> {};
struct new_list : token<node<Kind::Parentheses,
                             in_parentheses<opt<new_list_item, star<plus<comma>, opt<new_list_item>>>>>> {};
struct shared_attribute : token<node<Kind::Attribute, node<Kind::Name, word<"Shared">>, opt<parentheses>>> {};
struct lexical_declaration : node<Kind::Declaration, operator_token<word<"my">, word<"our">, word<"state">>,
                                  expect<Problem::Variable, sor<new_variable, new_list>>,
                                  opt<symbol<":">, sor<keyword<"shared">, shared_attribute>>> {};
struct local_declaration : node<Kind::Declaration, operator_token<word<"local">>,
                                expect<Problem::Variable, nested<postfix_term>>> {};

struct do_term : node<Kind::Do, keyword<"do">, expect<Problem::Block, sor<block, nested<shift_level>>>> {};
struct eval_term : node<Kind::Eval, keyword<"eval">, sor<block, unary_operand>> {};
struct goto_term : node<Kind::Goto, keyword<"goto">, expect<Problem::Expression, nested<assignment>>> {};
// Unlike a function, `return (1) + 2` returns 3.
struct return_term : node<Kind::Return, keyword<"return">, opt<nested<comma_list>>> {};
struct not_term : node<Kind::Not, keyword<"not">, sor<token<parentheses>, opt<nested<comma_list>>>> {};
struct loop_control : node<Kind::LoopControl, operator_token<word<"next">, word<"last">, word<"redo">>,
                           opt<not_at<infix_word>, sor<name, nested<assignment>>>> {};

struct word_term : sor<known_call, unknown_call, lexical_declaration, return_term, loop_control, not_term,
                       do_term, anonymous_sub, local_declaration, eval_term, goto_term> {};

struct head : sor<variable_term, bareword, number, list_term, anonymous_array, quotation, word_term,
                  anonymous_hash, token<readline>, file_test> {};

struct postfix_term : seq<head, star<arrow_suffix>> {};

}  // namespace percuda::grammar
