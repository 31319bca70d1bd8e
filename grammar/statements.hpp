#pragma once

// Statements and blocks.

#include "grammar/subs.hpp"

namespace percuda::grammar {

struct semicolon : symbol<";"> {};
struct statement_end : expect<Problem::Semicolon, sor<semicolon, ahead<sor<one<'}'>, eof, end_marker>>>> {};

struct modifier : extend<Kind::Modified,
                         operator_token<word<"if">, word<"unless">, word<"while">, word<"until">, word<"for">,
                                        word<"foreach">>,
                         required_expression> {};
struct simple_statement : seq<expression, opt<modifier>, statement_end> {};

template <class Rule>
using condition = expect<Problem::Condition, token<in_parentheses<Rule>>>;

struct else_part;
struct branches : seq<condition<required_expression>, required_block, opt<else_part>> {};
struct else_part : sor<node<Kind::If, operator_token<word<"elsif">>, nested<branches>>,
                       seq<keyword<"else">, required_block>> {};
struct if_statement : node<Kind::If, operator_token<word<"if">, word<"unless">>, branches> {};

struct optional_expression : or_absent<expression> {};
struct loop_body : seq<required_block, or_absent<seq<keyword<"continue">, required_block>>> {};
struct while_statement : node<Kind::While, operator_token<word<"while">, word<"until">>,
                              condition<optional_expression>, loop_body> {};

// The two kinds of `for` start alike, so one rule reads both and never goes back.
struct loop_variable : sor<lexical_declaration, token<scalar>> {};
struct test_and_step
    : seq<semicolon, optional_expression, expect<Problem::ForSemicolon, semicolon>, optional_expression> {};

template <class... Rules>
using loop_header = expect<Problem::LoopList, token<in_parentheses<optional_expression, Rules...>>>;

struct for_statement
    : node<Kind::For, keyword<"for", "foreach">,
           sor<seq<loop_variable, loop_header<>>, seq<node<Kind::Absent>, loop_header<opt<test_and_step>>>>,
           loop_body> {};

struct module_and_imports
    : seq<expect<Problem::Module, name>, or_absent<seq<version, not_at<comma>>>, optional_expression> {};
struct use_statement
    : seq<node<Kind::Use, operator_token<word<"use">, word<"no">>,
               sor<seq<node<Kind::Absent>, version, node<Kind::Absent>>, module_and_imports>>,
          statement_end> {};
struct package_statement : node<Kind::Package, keyword<"package">, expect<Problem::Package, name>,
                                opt<version>, sor<block, statement_end>> {};

// Perl's guess at what braces hold where a statement may start.
struct first_key : token<sor<plus<word_letter>, quoted_by<'\''>, quoted_by<'"'>>> {};
struct looks_like_hash
    : seq<symbol<"{">, sor<seq<first_key, fat_comma>, seq<not_at<pegtl::lower>, first_key, comma>,
                           seq<symbol<"}">, one_of<";}">>>> {};
struct bare_block : seq<not_at<looks_like_hash>, block> {};

struct format_end : seq<text<"\n.">, star<one_of<" \t\r">>, ahead<sor<one<'\n'>, eof>>> {};
struct format_statement
    : token<node<Kind::Format, keyword<"format">, opt<name>, one<'='>, until<format_end, any>>> {};
struct phase_block
    : node<Kind::PhaseBlock,
           keyword<"BEGIN", "END", "INIT", "CHECK", "UNITCHECK", "AUTOLOAD", "DESTROY", "defer">, block> {};
struct try_statement : node<Kind::Try, keyword<"try">, block,
                            star<keyword<"catch", "finally">, opt<parenthesised_arguments>, required_block>> {
};
struct switch_statement : node<Kind::Switch, ahead<word_of<WordClass::Unknown>>,
                               sor<seq<keyword<"given", "when">, parenthesised_arguments, required_block>,
                                   seq<keyword<"default">, block>>> {};
struct ellipsis : seq<node<Kind::Ellipsis, symbol<"...">>, statement_end> {};
struct rare_statement : sor<format_statement, phase_block, try_statement, switch_statement> {};

struct statement;
struct label : seq<token<node<Kind::Name, identifier>>, one<':'>, not_at<one<':'>>, gap> {};
struct labelled_statement : node<Kind::Labelled, not_at<word<"sub">>, label, opt<nested<statement>>> {};

struct worded_statement : seq<ahead<word_start>, not_at<bareword>,
                              sor<if_statement, for_statement, while_statement, named_sub, package_statement,
                                  labelled_statement, rare_statement>> {};
struct no_statement : seq<not_at<sor<one<'}'>, eof, end_marker>>, fail<Problem::Statement>> {};
struct ordinary_statement : sor<worded_statement, bare_block, ellipsis, simple_statement, no_statement> {};

// A pragma changes what the rest means, so it is never stepped over.
struct statement : sor<semicolon, seq<not_at<bareword>, use_statement>, token<line_start, pod>,
                       recover<ordinary_statement, skipped_statement>> {};

struct untrimmed_block : node<Kind::Block, scope<in_braces<star<statement>>>> {};

}  // namespace percuda::grammar
