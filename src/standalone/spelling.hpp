// Small pieces of the host's C++.

#pragma once

#include <map>
#include <string>
#include <vector>

#include "src/emit/emitted.hpp"
#include "src/support/text.hpp"

namespace percuda::standalone {

// As the helpers have it.
std::string element_type(Storage storage);
// As the header has it.
std::string c_type_of(Storage storage);

// "FILE:LINE:COLUMN: ", or nothing for a span that has no place.
std::string place_of(Span span);
// A string literal, as pc::in_words takes it.
std::string message_of(const emit::FaultSite& site);

// The name, with a number after its first use. A line may have several loops, and a helper several callers.
std::string numbered(const std::string& name, std::map<std::string, int>& uses);

template <class Numbers>
std::string listed(const Numbers& numbers) {
  std::vector<std::string> words;
  words.reserve(numbers.size());
  for (const auto number : numbers) words.push_back(std::to_string(number));
  return joined(words, ", ");
}

}  // namespace percuda::standalone
