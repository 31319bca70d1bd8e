#pragma once

// Strings that count, as with `++` and `..`: letters and then digits.

#include <cstdint>
#include <string>
#include <string_view>

namespace percuda::runtime {

// As after that many times `++`. Throws an Error that has no place yet.
std::string counted_on(std::string_view text, std::uint64_t steps);
// How many strings `first .. last` has.
std::uint64_t length_of_range(std::string_view first, std::string_view last);

}  // namespace percuda::runtime
