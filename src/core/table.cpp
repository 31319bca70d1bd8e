#include "src/core/table.hpp"

namespace percuda::core {

bool Table::become_hash() {
  if (items.size() % 2 != 0) return false;
  for (std::size_t at = 0; at < items.size(); at += 2) {
    const auto* number = std::get_if<Scalar>(&items[at]);
    if (number ? !*number : std::holds_alternative<Table>(items[at])) return false;
  }
  for (std::size_t at = 0; at < items.size(); at += 2) {
    if (const auto* number = std::get_if<Scalar>(&items[at])) items[at] = to_perl_string(**number);
  }
  return is_hash = true;
}

}  // namespace percuda::core
