#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "src/percudac/data/array_view.hpp"

namespace percuda::cli {

// How the results of one engine stand to those of the reference.
class Difference {
 public:
  // The tolerance is absolute for values up to 1, and relative above.
  explicit Difference(double tolerance) : tolerance_(tolerance) {}

  // Equal numbers are the same whatever their storage, and so are two NaNs and the two zeros.
  void add(std::string_view name, const ArrayView& found, const ArrayView& reference);

  // Measured as the tolerance is. Infinite between a number and undef, NaN or Inf.
  double largest() const { return largest_; }
  // "out[2][0] is 5, not 7", for the first cell that differs at all or, if there is one, by too much.
  const std::optional<std::string>& first() const { return first_; }
  bool is_tolerable() const { return largest_ <= tolerance_; }

 private:
  bool is_news(double distance) const;

  double tolerance_;
  double largest_ = 0;
  std::optional<std::string> first_;
};

}  // namespace percuda::cli
