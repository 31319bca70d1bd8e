#pragma once

// The values of literals that the grammar has matched.

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "src/support/number.hpp"

namespace percuda::syntax {

Number decode_number(std::string_view literal);

// In single quotes only a backslash or a delimiter can be escaped.
std::string decode_plain_text(std::string_view text, char opener);

// Nothing if an escape does more than name one byte, as \U and \x{263A} do.
std::optional<std::string> decode_escapes(std::string_view text);

// The one text that a regular expression matches, if it has no operator, class or variable.
std::optional<std::string> literal_pattern(std::string_view pattern, char opener);

// The bytes that a list in `tr` names, with its ranges written out. Nothing if it names more than bytes.
std::optional<std::string> characters_listed(std::string_view list, char opener);
// Those bytes, or all the others, once each and in order.
std::string character_set(std::string_view listed, bool complement);

std::vector<std::string_view> split_words(std::string_view text);

}  // namespace percuda::syntax
