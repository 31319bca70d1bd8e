#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "runtime/data/array_view.hpp"
#include "src/percudac/data.hpp"
#include "src/support/function_ref.hpp"

namespace percuda::cli {

// How the results of one engine stand to those of the reference.
class Difference {
 public:
  // The tolerance is absolute for values up to 1, and relative above.
  explicit Difference(double tolerance) : tolerance_(tolerance) {}

  // Equal numbers are the same whatever their storage, and so are two NaNs and the two zeros. A number
  // is also the same as a string that spells it.
  void add(const std::string& name, const Argument& found, const Argument& reference);

  // Measured as the tolerance is. Infinite between a number and undef, NaN or Inf.
  double largest() const { return largest_; }
  // "out[2][0] is 5, not 7", for the first cell that differs at all or, if there is one, by too much.
  const std::optional<std::string>& first() const { return first_; }
  bool is_tolerable() const { return largest_ <= tolerance_; }

 private:
  void add_arrays(const std::string& name, const ArrayView& found, const ArrayView& reference);
  void add_lists(const std::string& name, const runtime::List& found, const runtime::List& reference);
  void add_hashes(const std::string& name, const runtime::Hash& found, const runtime::Hash& reference);
  void note(double distance, FunctionRef<std::string()> describe);

  double tolerance_;
  double largest_ = 0;
  std::optional<std::string> first_;
};

}  // namespace percuda::cli
