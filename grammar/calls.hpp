#pragma once

// Calls by name. Without parentheses, the class of the word decides how much of what follows it takes.

#include "grammar/quotes.hpp"

namespace percuda::grammar {

struct infix_word
    : sor<word<"if">, word<"unless">, word<"while">, word<"until">, word<"for">, word<"foreach">, word<"and">,
          word<"or">, word<"xor">, word<"lt">, word<"gt">, word<"le">, word<"ge">, word<"eq">, word<"ne">,
          word<"cmp">, word<"isa">, seq<one<'x'>, star<digit>, not_at<word_letter>>> {};

// Text that cannot be an operator.
struct surely_a_term
    : ahead<sor<one_of<"$@\\">, quote_mark, digit, seq<not_at<infix_word>, word_start>,
                seq<one_of<"!~">, not_at<one_of<"=~">>>, seq<text<"<<">, sor<quote_mark, one<'~'>>>>> {};

template <WordClass Class>
using name_of = token<node<Kind::Name, word_of<Class>>>;

// What looks like a function is one: `sqrt (4) * 9` is 18.
template <class Lead>
using list_after = sor<token<in_parentheses<Lead, opt<expression>>>, nested<Lead, opt<comma_list>>>;

// Braces with a comma after them held a hash, whose text reads as a block too.
struct leading_block : seq<block, opt<extend<Kind::AnonymousHash, comma>>> {};

struct simple_scalar : token<node<Kind::Scalar, one<'$'>, node<Kind::Name, qualified_name>>> {};
struct standard_handle : keyword<"STDOUT", "STDERR"> {};
struct heredoc_ahead : ahead<text<"<<">, word_start> {};
// After a word that may be a handle, these start a term although they could be operators.
struct term_after_handle
    : sor<surely_a_term, heredoc_ahead, ahead<one<'<'>, opt<one<'$'>>, opt<identifier>, one<'>'>>,
          ahead<one<'&'>, sor<word_start, one<'{'>>>> {};
struct handle : node<Kind::Handle,
                     sor<block, standard_handle, seq<token<word_of<WordClass::Unknown>>, term_after_handle>,
                         seq<simple_scalar, sor<surely_a_term, heredoc_ahead, ahead<one<'('>>>>>> {};

// After `sort`, any word that is not perl's own names the comparison, even before parentheses.
struct comparator : node<Kind::Comparator,
                         sor<token<node<Kind::Name, marked<role::SubName{}, qualified_name>>>, simple_scalar>,
                         sor<surely_a_term, ahead<one<'('>>>> {};

struct parenthesised_arguments : token<arguments_in_parentheses> {};
// In `shift // 1` the slashes are no empty pattern.
struct bare_operand : opt<not_at<text<"//">>, nested<shift_level>> {};
struct unary_operand : sor<parenthesised_arguments, bare_operand> {};
struct block_and_list : list_after<opt<leading_block>> {};

struct known_call
    : node<Kind::Call, sor<seq<name_of<WordClass::Unary>, unary_operand>,
                           seq<name_of<WordClass::List>, list_after<pegtl::success>>,
                           seq<name_of<WordClass::Nullary>, opt<parenthesised_arguments>>,
                           seq<name_of<WordClass::BlockList>, block_and_list>,
                           seq<name_of<WordClass::Sort>, list_after<opt<sor<block, comparator>>>>,
                           seq<name_of<WordClass::Output>, list_after<opt<handle>>>>> {};

struct unknown_arguments
    : sor<parenthesised_arguments, seq<sor<surely_a_term, ahead<one_of<"{[">>>, block_and_list>> {};
// What would start the arguments if the word were a sub's name.
struct sign_ahead : node<Kind::Operator, ahead<one_of<"+-">, not_at<one_of<"=>">>>> {};
struct unknown_call : sor<node<Kind::Call, name_of<WordClass::Unknown>, unknown_arguments>,
                          node<Kind::BareCall, name_of<WordClass::Unknown>, opt<sign_ahead>>> {};

struct file_test
    : node<Kind::FileTest, token<one<'-'>, one_of<"rwxoRWXOezsfdlpSbctugkTBAMC">, not_at<word_letter>>,
           not_at<fat_comma>, bare_operand> {};

}  // namespace percuda::grammar
