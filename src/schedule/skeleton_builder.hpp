#pragma once

// What the layouts of tiles, walks and strips share.

#include <string>
#include <vector>

#include "src/schedule/choose.hpp"
#include "src/schedule/skeleton.hpp"

namespace percuda::schedule::skeleton {

// An expression with C's operators. The narrower of two integers is widened, and what is trivial folds away.
struct Term : ExprPtr {
  Term(ExprPtr expr) : ExprPtr(std::move(expr)) {}  // NOLINT(google-explicit-constructor)
  Term(int value);                                  // NOLINT(google-explicit-constructor)
};

Term operator+(const Term& left, const Term& right);
Term operator-(const Term& left, const Term& right);
Term operator*(const Term& left, const Term& right);
Term operator/(const Term& left, const Term& right);
Term operator%(const Term& left, const Term& right);
Term operator&(const Term& left, const Term& right);
Term operator^(const Term& left, const Term& right);
Term below(const Term& left, const Term& right);
Term up_to(const Term& left, const Term& right);
Term both(const Term& first, const Term& second);
Term either(const Term& condition, const Term& if_true, const Term& if_false);
Term least(const Term& left, const Term& right);
Term greatest(const Term& left, const Term& right);

// For the number of trips between such bounds, and `room` more.
ir::Primitive count_type(ir::Range begin, ir::Range end, int room);

void append(Steps& steps, Steps more);
Step unrolled(VariableId counter, int count, Steps body);

class Builder {
 protected:
  explicit Builder(const Scheduled& scheduled);

  const Schedule& schedule() const { return schedule_; }
  Skeleton& result() { return result_; }
  const ir::Kernel& kernel() const { return result_.kernel; }
  std::size_t axes() const { return grid_.axes.size(); }
  VariableId counter(std::size_t axis) const { return grid_.axes[axis].counter; }
  Term extent(std::size_t axis) const { return grid_.axes[axis].extent; }
  Term thread() const { return read(thread_); }
  Term block(std::size_t axis) const { return read(blocks_[axis]); }

  VariableId variable(std::string name, ir::Type type = ir::Primitive::I32);
  // Of the same type, with a suffix to its name.
  VariableId variable_like(VariableId other, std::string_view suffix);
  BufferId buffer(Buffer buffer);
  Term read(VariableId variable) const;
  // These convert an integer to the variable's type.
  Step let(VariableId variable, const Term& value, bool is_constant = true) const;
  Step set(VariableId variable, const Term& value) const;

  // Declares `thread` and `block`, and the counters of the first axes, along which a block has one cell.
  Steps start(std::size_t narrow_axes, ExprPtr by_diagonal = nullptr) const;
  // The kernel's own body, for the cell that the counters name.
  Steps as_written() const { return {{NameCell{}}, {Run{grid_.body}}}; }

 private:
  Term converted(VariableId variable, const Term& value) const;

  const Schedule& schedule_;
  const ir::Parallel& grid_;
  Skeleton result_;
  VariableId thread_ = variable("thread");
  std::vector<VariableId> blocks_;
};

Skeleton lay_out_tiles(const Scheduled& scheduled);
Skeleton lay_out_walks(const Scheduled& scheduled);

}  // namespace percuda::schedule::skeleton
