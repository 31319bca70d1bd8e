#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

// Small pieces of the messages and of the parsers.
namespace percuda {

std::string lower_case(std::string_view text);
std::string_view trimmed(std::string_view text);
std::vector<std::string_view> split(std::string_view text, char separator);
std::string joined(const std::vector<std::string>& parts, std::string_view separator);
// "1 row", "2 rows".
std::string counted(std::size_t count, std::string_view noun);
// The user's text in quotes: cut short if it is long, and with no control character.
std::string excerpt(std::string_view text);

}  // namespace percuda
