#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <variant>
#include <vector>

#include "src/specialise/widening.hpp"
#include "src/support/precision.hpp"
#include "src/support/storage.hpp"

namespace percuda {

// Integers and sizes below this are small: they, and sums of two of them, are computed in 32 bits.
inline constexpr std::int64_t small_limit = std::int64_t{1} << 30;

// Only a plain kernel tells a Whole double from another Fraction.
enum class ScalarArgument { Undef, Small, Signed, Unsigned, Fraction, Whole, Text };

struct ArrayArgument {
  Storage storage;
  int rank;
  bool is_typed = true;  // If not, the storage is only how its elements arrive.
  bool has_undef = false;
  std::optional<std::size_t> same_as;  // An earlier argument that is the same array.
  bool holds_text = false;             // Its elements are strings.
  std::uint32_t hash_levels = 0;       // A bit for each subscript that is a hash's key, from the first.
  bool operator==(const ArrayArgument&) const = default;
};

// What some scalars of a plain kernel's arguments hold between them.
struct Contents {
  bool integers = false;
  bool wide_integers = false;  // Past the signed ones, or the least of those.
  bool fractions = false;
  bool long_factors =
      false;  // Beside fractions, whole numbers so large that a double may round their product.
  bool texts = false;
  bool undef = false;
  bool missing = false;             // Some hash lacks the key.
  std::vector<std::size_t> shapes;  // Of the arrays and hashes that they refer to, in order.
  bool operator==(const Contents&) const = default;
};

// The arrays, or the hashes, at one place in a plain kernel's arguments.
struct ListShape {
  bool is_hash = false;
  Contents items;                          // For a hash, the values of keys that the kernel does not name.
  std::map<std::size_t, Contents> fields;  // The values of the others, by the key's place.
  std::optional<Storage> stored_as;        // If they stand for the rows of a typed array.
  std::set<std::string> classes;           // If any is an object. One that is none has the empty name.
  bool operator==(const ListShape&) const = default;
};

struct ListArgument {
  std::size_t shape;
  bool operator==(const ListArgument&) const = default;
};

using ArgumentType = std::variant<ScalarArgument, ArrayArgument, ListArgument>;

// All that a kernel is specialised on.
struct Signature {
  std::vector<ArgumentType>
      arguments;          // One for each of the kernel's inputs, then for its `rest` and its `tables`.
  std::size_t given = 0;  // How many parameters the call gave.
  int grid_rank = 1;      // Or 0 if the body runs once.
  bool sizes_are_small = true;
  Precision precision = Precision::Double;
  bool fast = false;
  bool parallel = true;
  bool texts_have_fractions = false;  // Some string of the call, or part of one, may look like a fraction.
  bool wants_list = true;
  bool is_void = false;  // Only for a kernel that can tell.
  std::vector<ListShape> shapes;
  Widening widening;

  bool hands_back_false = false;  // The caller of a plain kernel tells perl's false from 0.
  bool guards_rounding = false;   // See guards.hpp.

  bool operator==(const Signature&) const = default;
};

}  // namespace percuda
