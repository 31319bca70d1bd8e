#pragma once

#include <cstddef>
#include <optional>
#include <variant>
#include <vector>

#include "src/kernel/options.hpp"
#include "src/support/storage.hpp"

namespace percuda {

// Integers and sizes below this are small: they, and sums of two of them, are computed in 32 bits.
inline constexpr std::int64_t small_limit = std::int64_t{1} << 30;

enum class ScalarArgument { Undef, Small, Signed, Unsigned, Fraction };

struct ArrayArgument {
  Storage storage;
  int rank;
  bool is_typed = true;  // If not, the storage is only how its elements arrive.
  bool has_undef = false;
  std::optional<std::size_t> same_as;  // An earlier argument that is the same array.
  bool operator==(const ArrayArgument&) const = default;
};

using ArgumentType = std::variant<ScalarArgument, ArrayArgument>;

// All that a kernel is specialised on.
struct Signature {
  std::vector<ArgumentType> arguments;  // One for each of the kernel's inputs.
  std::size_t given = 0;                // How many parameters the call gave.
  int grid_rank = 1;
  bool sizes_are_small = true;
  Precision precision = Precision::Double;
  bool fast = false;
  bool parallel = true;
  bool operator==(const Signature&) const = default;
};

}  // namespace percuda
