#pragma once

// Variables, dereferences and subscripts.

#include "grammar/numbers.hpp"

namespace percuda::grammar {

// An apostrophe is the old way to write `::`.
struct variable_name : sor<seq<qualified_name, star<one<'\''>, identifier>>, plus<digit>, text<"::">> {};
struct caret_name : seq<one<'^'>, pegtl::upper> {};
struct braced_name : seq<one<'{'>, blanks, node<Kind::Name, sor<variable_name, seq<one<'^'>, identifier>>>,
                         blanks, one<'}'>> {};

// What follows a sigil: a name, or a reference to follow.
struct referent;
struct scalar_referent : node<Kind::Scalar, one<'$'>, nested<referent>> {};
struct referent : sor<node<Kind::Name, variable_name>, scalar_referent, braced_name, untrimmed_block> {};

template <Kind K, Spelling Sigil, Spelling Punctuation>
using variable =
    node<K, text<Sigil>, sor<seq<blanks, referent>, node<Kind::Name, sor<caret_name, one_of<Punctuation>>>>>;

struct scalar : variable<Kind::Scalar, "$", "!\"$%&'()*+,-./:;<=>?@[\\]^`|~"> {};
struct array : variable<Kind::Array, "@", "+-"> {};
struct hash : variable<Kind::Hash, "%", "!+-"> {};
struct glob : variable<Kind::Glob, "*", "!\"#$%&'()+,-./:;<=>?@[\\]^`|~"> {};
struct code : node<Kind::Code, one<'&'>, blanks, referent> {};
struct last_index : node<Kind::LastIndex, text<"$#">, sor<referent, node<Kind::Name, one_of<"+-">>>> {};

struct bare_key : seq<token<node<Kind::Bareword, opt<one<'-'>>, identifier>>, ahead<one<'}'>>> {};
struct key_in_braces : in_braces<sor<bare_key, required_expression>> {};
struct index_in_brackets : in_brackets<required_expression> {};
struct arguments_in_parentheses : in_parentheses<opt<expression>> {};

struct index : extend<Kind::Index, index_in_brackets> {};
struct arrow_index : extend<Kind::ArrowIndex, index_in_brackets> {};
struct key : extend<Kind::Key, key_in_braces> {};
struct arrow_key : extend<Kind::ArrowKey, key_in_braces> {};
struct code_call : extend<Kind::CodeCall, arguments_in_parentheses> {};
struct ampersand_call : extend<Kind::AmpersandCall, arguments_in_parentheses> {};

// Between two subscripts the arrow is optional.
struct further_subscripts : star<token<sor<arrow_index, arrow_key, code_call>>> {};
struct subscripts : seq<token<sor<index, key>>, further_subscripts> {};

struct variable_term : sor<token<last_index>, seq<token<sor<scalar, array, hash, glob>>, opt<subscripts>>,
                           seq<token<code>, opt<token<ampersand_call>, further_subscripts>>> {};

// What may follow `->`.
struct postfix_array : sor<extend<Kind::ArrowArray, text<"@*">>, extend<Kind::ArrowLastIndex, text<"$#*">>,
                           extend<Kind::ArrowSlice, one<'@'>, index_in_brackets>> {};
struct postfix_hash
    : sor<extend<Kind::ArrowHash, text<"%*">>, extend<Kind::ArrowHashSlice, one<'@'>, key_in_braces>> {};
struct postfix_other
    : extend<Kind::ArrowOther,
             sor<seq<one_of<"$&*">, one<'*'>>, seq<one_of<"%*">, sor<index_in_brackets, key_in_braces>>>> {};
struct method_call
    : extend<Kind::MethodCall, token<sor<qualified_name, scalar>>, opt<arguments_in_parentheses>> {};
struct after_arrow : sor<seq<token<sor<arrow_index, arrow_key, code_call>>, further_subscripts>,
                         token<sor<postfix_array, postfix_hash, postfix_other, method_call>>> {};
struct arrow_suffix : seq<symbol<"->">, expect<Problem::AfterArrow, after_arrow>> {};

}  // namespace percuda::grammar
