#pragma once

// Rules that mean more than the text they match. Each names a role, which src/syntax/reader.hpp carries out
// around the rule's body: building the tree, raising an error, or asking what perl would know at that point.

#include <tao/pegtl.hpp>

#include "grammar/vocabulary.hpp"

namespace percuda::grammar {

namespace pegtl = tao::pegtl;
using pegtl::any;
using pegtl::eof;
using pegtl::not_at;
using pegtl::not_one;
using pegtl::one;
using pegtl::opt;
using pegtl::plus;
using pegtl::seq;
using pegtl::sor;
using pegtl::star;
using pegtl::until;

template <auto Role, class... Rules>
struct marked : seq<Rules...> {
  static constexpr auto marker = Role;
  using body = seq<Rules...>;
};

// A node of the tree, over the nodes that the rules make.
template <Kind K, class... Rules>
using node = marked<role::Node{K, false}, Rules...>;

// A node whose first child is the node before it: how a suffix or an infix operator takes its left side.
template <Kind K, class... Rules>
using extend = marked<role::Node{K, true}, Rules...>;

template <class Rule>
using or_absent = sor<Rule, node<Kind::Absent>>;

template <Problem P>
using fail = marked<role::Raise{P}, pegtl::failure>;

template <Problem P, class Rule>
using expect = sor<Rule, fail<P>>;

// Like pegtl::at, and leaves no nodes behind.
template <class... Rules>
using ahead = marked<role::Lookahead{}, pegtl::at<Rules...>>;

// Every cycle in the grammar passes through this, which limits the depth.
template <class... Rules>
using nested = marked<role::Nested{}, Rules...>;

// Pragmas inside end with it.
template <class... Rules>
using scope = marked<role::Scope{}, Rules...>;

// After a syntax error in the rule, steps over the text with Skip, unless it may hold a kernel.
template <class Rule, class Skip>
struct recover : sor<Rule, Skip> {
  static constexpr role::Recover marker{};
  using body = Rule;
  using fallback = Skip;
};

// Nothing inside is stepped over.
template <class... Rules>
using strict = marked<role::Strict{}, Rules...>;

// Text between a delimiter and its mate, found first and then matched as Content, as perl does.
// With SharesCloser a closing delimiter that also opens the next part, as in s/a/b/, is left in place.
template <class Content, bool SharesCloser = false>
struct delimited : seq<any, Content> {
  static constexpr role::Delimited marker{SharesCloser};
  using body = Content;
};

}  // namespace percuda::grammar
