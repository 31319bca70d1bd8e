#pragma once

// Subs: `sub NAME (PROTOTYPE) :ATTRIBUTES (SIGNATURE) BLOCK`.

#include "grammar/operators.hpp"
#include "grammar/skipping.hpp"

namespace percuda::grammar {

// `($)` and `()` are signatures where that feature is on. Parentheses that hold a name always are.
struct prototype_text : node<Kind::Text, star<sor<one_of<"$@%&*;\\[]+_">, pegtl::space>>> {};
struct prototype
    : token<node<Kind::Prototype, one<'('>, marked<role::Prototype{}, prototype_text>, one<')'>>> {};

// As in perl, an attribute's arguments follow its name with no gap.
struct kernel_attribute : token<node<Kind::Attribute, node<Kind::Name, word<"Kernel">>, opt<parentheses>>> {};
struct other_attribute
    : token<
          node<Kind::Attribute, not_at<word<"Kernel">>, node<Kind::Name, identifier>, opt<quoted_by<'('>>>> {
};
struct colon : symbol<":"> {};

template <class Attribute>
using attribute = seq<opt<colon>, Attribute>;

struct parameter_default : seq<operator_token<text<"=">, text<"//=">, text<"||=">>, opt<nested<assignment>>> {
};
struct parameter : node<Kind::Parameter, token<node<Kind::Name, one_of<"$@%">, opt<blanks, identifier>>>,
                        opt<parameter_default>> {};
struct parameters
    : opt<not_at<one<')'>>, expect<Problem::Parameter, parameter>,
          star<plus<symbol<",">>, sor<ahead<one<')'>>, expect<Problem::Parameter, parameter>>>> {};
struct signature : seq<token<node<Kind::Signature, in_parentheses<parameters>>>,
                       opt<ahead<colon>, fail<Problem::LateAttribute>>> {};

template <class Body>
using signature_and = seq<opt<ahead<colon>, colon, fail<Problem::Attribute>>, opt<signature>,
                          expect<Problem::Block, sor<Body, node<Kind::Absent, ahead<one<';'>>>>>>;

struct kernel_tail : seq<attribute<kernel_attribute>, star<attribute<sor<kernel_attribute, other_attribute>>>,
                         signature_and<strict<block>>> {};
struct helper_tail : signature_and<recover<strict<block>, token<skipped_braces>>> {};
struct sub_tail : seq<opt<prototype>,
                      sor<seq<ahead<colon>, star<attribute<other_attribute>>, sor<kernel_tail, helper_tail>>,
                          helper_tail>> {};

struct sub_keyword : operator_token<word<"sub">> {};
struct anonymous_sub : node<Kind::Sub, sub_keyword, not_at<word_start>, node<Kind::Absent>, sub_tail> {};
struct named_sub : node<Kind::Sub, opt<keyword<"my", "our", "state">>, sub_keyword, name, sub_tail> {};

}  // namespace percuda::grammar
