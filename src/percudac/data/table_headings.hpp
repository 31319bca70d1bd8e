#pragma once

#include <string_view>

// What the words of a heading say of it. With no number beside it, a value with a word in it passes for one.
namespace percuda::cli {

// "about 2", "less than 5" or "12 lbs", but not "Run 7" or "2024 sales".
bool reads_as_quantity(std::string_view field);

// Whether one of its words is a number.
bool mentions_number(std::string_view field);
// The same, with a decimal mark.
bool mentions_fraction(std::string_view field);

}  // namespace percuda::cli
