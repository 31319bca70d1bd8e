#pragma once

// Aliases that stay true where the variable or the element cannot simply be named.

#include <optional>
#include <span>
#include <string>

#include "src/lower/builder.hpp"

namespace percuda::core {

// How an alias travels as plain values: into a sub that is not inlined, or in a closure.
class Passing {
 public:
  // A copy of the value.
  Passing() = default;
  // The very variable or element, where that is one which can be passed; else a copy.
  static Passing of_alias(const Builder& builder, const Expr& alias);

  bool is_copy() const { return !is_element_ && !key_; }
  // Its first value is an array, and its second an index.
  bool is_element() const { return is_element_; }
  std::size_t size() const { return is_element_ ? 2 : 1; }

  Values pack(Builder& builder, const ExprPtr& alias) const;
  ExprPtr unpack(Builder& builder, const Values& values) const;

  bool operator==(const Passing&) const = default;

 private:
  bool is_element_ = false;
  std::optional<std::string> key_;  // Of an entry, or of a cell's content.
};

// The index of the element from its array's start.
ExprPtr index_from_start(const Expr& element);

}  // namespace percuda::core
