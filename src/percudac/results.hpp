#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "src/percudac/callee.hpp"

namespace percuda::cli {

inline constexpr std::string_view returned_name = "return";

// What one call left behind.
struct Results {
  std::vector<runtime::Argument> arguments;
  runtime::CallReport report;  // Its `written` is filled in for either form of kernel.
  double call_seconds = 0;     // By the clock, around the runtime's part of the call.

  // Whether the call may have written the argument, and that is an array or a hash.
  bool is_result(std::size_t index) const;
};

// The parameter's name, or nothing for an argument that has none.
std::optional<std::string> name_of_argument(const Callee& kernel, std::size_t index);
// Its name, or else "$_[2]".
std::string label_of_argument(const Callee& kernel, std::size_t index);

}  // namespace percuda::cli
