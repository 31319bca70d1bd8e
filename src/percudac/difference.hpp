#pragma once

#include <optional>
#include <string>
#include <utility>

#include "runtime/data/array_view.hpp"
#include "src/percudac/data.hpp"
#include "src/percudac/tolerance.hpp"
#include "src/support/function_ref.hpp"

namespace percuda::cli {

// A cell that differs.
struct Mismatch {
  std::string place;  // "out[2][0]"
  std::string text;   // "out[2][0] is 5, not 7"
};

// How the results of one engine stand to those of the reference.
class Difference {
 public:
  // `fractions` gives the ulps of numbers that are not in a typed array.
  explicit Difference(Tolerance tolerance, Storage fractions = Storage::F64)
      : tolerance_(tolerance), fractions_(fractions) {}

  // Equal numbers are the same whatever their storage. A number is also the same as a string that spells it.
  // Arrays of two lengths count as one cell that differs, and so does a key that one hash lacks.
  void add(const std::string& name, const Argument& found, const Argument& reference);

  std::size_t cells() const { return cells_; }
  std::size_t differing() const { return differing_; }
  std::size_t beyond_tolerance() const { return beyond_; }
  // The largest of each measure. They may be those of different cells.
  const Gap& largest() const { return largest_; }
  double largest_mixed() const { return largest_mixed_; }
  // The first cell that differs at all or, if there is one, by too much.
  const std::optional<Mismatch>& first() const { return first_; }
  // The one furthest beyond the tolerance or, without any, from the reference.
  const std::optional<Mismatch>& worst() const { return worst_; }

  // The storage whose ulps count for an array.
  Storage unit_of(const Argument& array) const;

 private:
  void add_arrays(const std::string& name, const Argument& found, const ArrayView& reference);
  void add_lists(const std::string& name, const runtime::List& found, const runtime::List& reference);
  void add_hashes(const std::string& name, const runtime::Hash& found, const runtime::Hash& reference);
  void add_scalars(FunctionRef<std::string()> place, const Argument& found, const Argument& reference,
                   Storage unit);
  void add_fault(const std::string& place, const std::string& fault);
  void note(const Gap& gap, FunctionRef<Mismatch()> describe);

  Tolerance tolerance_;
  Storage fractions_;
  std::size_t cells_ = 0;
  std::size_t differing_ = 0;
  std::size_t beyond_ = 0;
  Gap largest_;
  double largest_mixed_ = 0;
  std::pair<double, double> worst_rank_;  // Its share of the tolerance, and its absolute gap.
  std::optional<Mismatch> first_;
  std::optional<Mismatch> worst_;
};

// The numbers of an array or a list, as a rectangle. Nothing if they are none.
std::optional<Argument> as_rectangle(const Argument& value);

}  // namespace percuda::cli
