#pragma once

#include <string>
#include <variant>
#include <vector>

#include "src/support/number.hpp"

namespace percuda::core {

// A literal of a plain kernel that is too large to be code. It comes with each call, as an argument does.
struct Table {
  using Item = std::variant<Scalar, std::string, Table>;

  std::vector<Item> items;
  bool is_hash = false;  // Its items are then keys and values by turns.

  // Makes it a hash, with its keys as strings. False, with nothing changed, if its items are no such pairs.
  bool become_hash();
};

}  // namespace percuda::core
