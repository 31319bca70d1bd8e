#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

#include "runtime/array/array.hpp"
#include "runtime/array/bulk.hpp"

namespace percuda::runtime {

struct List;
struct Hash;
struct Rows;
using ListPtr = std::shared_ptr<List>;
using HashPtr = std::shared_ptr<Hash>;

struct Text {
  std::string bytes;
  bool is_false = false;    // Perl's own false, which is empty but counts as 0.
  bool stays_text = false;  // No number may stand for it, if it can come back to the caller.
  bool is_true = false;     // Perl's own true, whose bytes are "1". Only a kernel gives one.

  // The number that it looks like, if any.
  Scalar number() const { return is_false ? Number::integer(0) : number_in_string(bytes); }
  bool operator==(const Text&) const = default;
};

// What a Perl scalar holds, on its way into a kernel or out of it. Two references to one array or hash are
// one pointer. Nothing holds itself, or lies more than `deepest_nesting` references down.
using Argument = std::variant<Scalar, ArrayPtr, UntypedArrayPtr, Text, ListPtr, HashPtr>;

inline constexpr int deepest_nesting = 1000;

// Many strings, held as one.
struct Texts {
  Bulk<char> bytes;
  Bulk<std::size_t> ends;  // Of each, among the bytes.
  bool has_digits = false;
  bool stay_text = false;  // As in a Text.

  std::size_t start_of(std::size_t index) const { return index == 0 ? 0 : ends[index - 1]; }
  std::string_view operator[](std::size_t index) const {
    return {bytes.data() + start_of(index), ends[index] - start_of(index)};
  }
};

// A Perl array of any shape. The first two forms are compact ways to hold numbers alone, and whole numbers
// among doubles are exact.
struct List {
  std::variant<Bulk<std::int64_t>, Bulk<double>, std::vector<Argument>> items;
  bool changed = false;  // Set by a call that gave it other items.
  std::size_t tag = 0;   // For whoever made it to know it by. Those of one call count up from 1.
  // If it is not 0, this is empty, and stands for that one, from 1, of the Rows of the list with the tag.
  std::size_t row = 0;
  std::shared_ptr<Rows> rows;          // Only for a plain kernel. They are its items, until it has changed.
  std::shared_ptr<const Texts> texts;  // Its items, for a plain kernel that does not change it.
  std::string class_name;              // If it is an object, and the kernel uses classes.
  bool has_holes = true;               // If not, each undefined item that the kernel has added exists.
};

struct Hash {
  std::vector<std::pair<std::string, Argument>> entries;  // Each key is there once.
  bool changed = false;
  std::size_t tag = 0;  // These two are as in a List.
  std::size_t row = 0;
  bool is_ordered = false;  // Whoever gets it is to list the entries in this order.
};

// What a call has stored in Rows.
struct RowStores {
  struct Place {
    std::size_t row;
    std::size_t index;  // In an array, or else among the keys.
  };
  std::vector<Place> places;
  std::vector<std::string> keys;
  List values;
};

// Many arrays or records, held as one. They hold no references, nothing but their list refers to them, and
// the kernel takes nothing out of them. It uses the records only with its constant keys.
struct Rows {
  std::size_t count = 0;
  bool are_records = false;
  std::vector<std::string> keys;  // Each record has just these.
  std::string class_name;         // Of each record, if they are objects.
  Bulk<std::size_t> ends;         // Of each array, among the cells.
  List cells;                     // In the general form, for records.
  RowStores stores;

  std::size_t first_cell(std::size_t row) const {
    if (are_records) return row * keys.size();
    return row == 0 ? 0 : ends[row - 1];
  }
};

// 0 for what has none.
inline std::size_t tag_of(const Argument& value) {
  if (const auto* list = std::get_if<ListPtr>(&value)) return (*list)->tag;
  const auto* hash = std::get_if<HashPtr>(&value);
  return hash ? (*hash)->tag : 0;
}

}  // namespace percuda::runtime
