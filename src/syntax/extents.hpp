#pragma once

// Where pieces of text end that perl delimits before it parses them.

#include <cstddef>
#include <optional>
#include <string_view>

namespace percuda::syntax {

// The mate of a bracket. Any other delimiter is its own.
char closing_delimiter(char opener);

// The position of the delimiter that closes the one at the start of the text.
std::optional<std::size_t> find_closing_delimiter(std::string_view text);

// The length of the lines up to and including the one that holds only the tag.
std::optional<std::size_t> find_heredoc_end(std::string_view lines, std::string_view tag, bool indented);

// Whether `:Kernel` stands anywhere in the text, even in what looks like a string or a comment.
bool mentions_kernel_attribute(std::string_view text);

}  // namespace percuda::syntax
