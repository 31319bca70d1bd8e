#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "runtime/data/array_view.hpp"
#include "runtime/data/files.hpp"

namespace percuda::data {

// What a parameter can take besides rectangles of numbers, if it has no type.
enum class Takes {
  OnlyNumbers,
  Lookups,    // Strings and hashes, and arrays of any shape that hold some.
  Spellings,  // The same, and a string that looks like a number stays a string.
  AnyData,
};

// Hears of a reading that is likely right, but would lose data if it were not.
using Warn = std::function<void(const std::string& message)>;

// What is known of a value before it is read.
struct Expected {
  std::optional<Storage> type;
  int rank = 0;  // How deep the kernel subscripts it. It decides what a table of one row or column is.
  Takes takes = Takes::OnlyNumbers;
  Warn warn = [](const std::string& /*message*/) {};
  std::string_view part;  // Of a file: the names of columns, or of a member.
};

// A kind of data file. The messages of its functions leave the file's name to the caller.
struct Format {
  std::string_view extension;
  Argument (*read)(std::string_view contents, const Expected& expected);
  // Null, as `write` is, for a format that is only read. Throws if the format cannot hold an array of this
  // shape.
  void (*check_shape)(const Shape& shape);
  // Only for an array that has passed `check_shape`.
  void (*write)(const ArrayView& array, Writer& out, const Warn& warn);
  // For data of any shape. Null if the format holds only rectangles of numbers.
  void (*write_data)(const Argument& data, Writer& out) = nullptr;
  bool has_parts = false;
  bool is_text = false;  // So it does not say what type its numbers have.
};

// By the file's extension, in any letter case. Null if there is none.
const Format* format_of(std::string_view path);
// ".npy, .csv, ...", for a message.
std::string known_extensions();
std::string writable_extensions();

}  // namespace percuda::data
