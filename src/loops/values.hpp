#pragma once

#include <cstdint>
#include <map>
#include <span>

#include "src/loops/counted.hpp"

namespace percuda::loops {

// What variables hold as a loop starts: the real thing before a launch, and guesses when compiling.
class Values {
 public:
  virtual ~Values() = default;

  Scalar number(VariableId variable);
  void set(VariableId variable, Number number) { derived_[variable] = number; }

  // Of the array, or with a depth of its first row, and so on.
  virtual std::optional<std::int64_t> extent(VariableId array, std::size_t depth) = 0;
  virtual Scalar element(VariableId array, std::span<const std::int64_t> indices) = 0;
  // Whether the kernel's arithmetic on fractions is the same as perl's.
  virtual bool rounds_as_perl() const { return true; }

 private:
  virtual Scalar given(VariableId variable) = 0;

  std::map<VariableId, Number> derived_;
};

// Nothing if the expression meets undef, fails, or might give something else on some engine.
Scalar evaluate(const Expr& expr, Values& values);

// A whole number, which is small enough to be the same as an integer and as a double.
std::optional<std::int64_t> as_whole(const Scalar& number);

// Nothing if the counter would not go by whole numbers, or would not stop.
std::optional<std::int64_t> count_trips(const Range& range, Values& values);

}  // namespace percuda::loops
