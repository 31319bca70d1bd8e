#pragma once

#include <cstddef>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "runtime/array/array.hpp"
#include "runtime/runner/runner.hpp"

namespace percuda::data {

using runtime::Argument;
using runtime::Shape;

// NumPy's limit. It also bounds every recursion over an array's dimensions.
inline constexpr std::size_t greatest_rank = 32;

// "480x640x3", as `zeros:` takes it.
std::string shape_text(const Shape& shape);
// "[2][0]" for the element at this index in storage order.
std::string subscripts_text(const Shape& shape, std::size_t index);

// The elements of a typed or an untyped array, which stay where they are. Null for any other value.
runtime::ArrayPtr values_of(const Argument& argument);
// Whether it is an array of any kind, or a hash.
bool is_reference(const Argument& argument);
// The same value in memory of its own.
Argument copy_of(const Argument& argument);
std::map<std::string_view, const Argument*> by_key(const runtime::Hash& hash);

// Reads a typed or an untyped array on the host. It must not outlive the argument.
class ArrayView {
 public:
  explicit ArrayView(const Argument& array);

  Storage storage() const { return values_->storage(); }
  const Shape& shape() const { return values_->shape(); }
  std::size_t size() const { return values_->size(); }
  std::span<const std::byte> bytes() const { return bytes_; }
  Scalar operator[](std::size_t index) const;
  std::optional<std::size_t> first_undef() const;

 private:
  runtime::ArrayPtr values_;
  std::span<const std::byte> bytes_;
  std::span<const std::byte> defined_;
};

}  // namespace percuda::data
