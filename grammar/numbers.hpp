#pragma once

// Numbers and version strings. Underscores may stand anywhere after the first digit.

#include "grammar/tokens.hpp"

namespace percuda::grammar {

using pegtl::digit;

template <class Digit>
using digit_run = star<sor<Digit, one<'_'>>>;

struct digits : seq<digit, digit_run<digit>> {};

template <Spelling Letters>
using exponent = seq<one_of<Letters>, star<one<'_'>>, opt<one_of<"+-">>, star<one<'_'>>, digits>;

// In `1..3` the dots are an operator.
struct decimal_point : seq<one<'.'>, not_at<one<'.'>>> {};
struct decimal : seq<sor<seq<digits, opt<decimal_point, digit_run<digit>>>, seq<one<'.'>, digits>>,
                     opt<exponent<"eE">>> {};

// Such a number has a fraction only together with a binary exponent, as in 0x1.8p3.
template <class Prefix, class Digit>
using radix_number = seq<one<'0'>, Prefix, digit_run<Digit>, opt<ahead<digit>, fail<Problem::BadDigit>>,
                         opt<opt<one<'.'>, digit_run<Digit>>, exponent<"pP">>>;

struct hexadecimal : radix_number<one_of<"xX">, pegtl::xdigit> {};
struct binary : radix_number<one_of<"bB">, one_of<"01">> {};
struct octal : radix_number<sor<one_of<"oO">, ahead<sor<digit, one<'_'>>>>, pegtl::range<'0', '7'>> {};

struct version_part : seq<one<'.'>, digits> {};
struct version_string : seq<sor<seq<one<'v'>, digits>, seq<digits, version_part>>, plus<version_part>> {};
// After `use` or `package`.
struct version : token<node<Kind::Version, opt<one<'v'>>, digits, star<version_part>>, not_at<word_letter>> {
};

struct number : token<sor<node<Kind::Version, version_string>,
                          node<Kind::Number, sor<hexadecimal, binary, octal, decimal>>>> {};

}  // namespace percuda::grammar
