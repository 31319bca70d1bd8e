#pragma once

#include <map>
#include <set>
#include <string>
#include <string_view>

namespace percuda::emit {

// Hands out C identifiers that are as near to Perl's names as keywords, macros and each other allow.
class Identifiers {
 public:
  std::string claim(std::string_view wanted);

 private:
  std::set<std::string, std::less<>> taken_;
  std::map<std::string, int> last_numbers_;  // By stem.
};

// The text as it may stand in a `//` comment.
std::string as_comment(std::string_view text);
// A C string, in quotes, that holds just these bytes.
std::string as_string_literal(std::string_view text);

}  // namespace percuda::emit
