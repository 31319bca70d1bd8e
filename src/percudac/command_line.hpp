#pragma once

#include <string>
#include <variant>
#include <vector>

#include "src/percudac/invocation.hpp"

namespace percuda::cli {

// What the words after the program's name ask for: a command, or the text of --help or --version.
// Throws UsageError.
std::variant<Invocation, std::string> parse_command_line(std::vector<std::string> words);

}  // namespace percuda::cli
