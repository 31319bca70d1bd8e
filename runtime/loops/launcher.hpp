#pragma once

#include "runtime/loops/bound_part.hpp"

namespace percuda::loops {

// Runs the parts of one offer's plan, all in one place, and keeps what the serial loop needs to start again.
class Launcher {
 public:
  Launcher(LoopCall& call, std::size_t plan, const Operands& operands, Frame& frame);

  // Before the first part: what the whole loop is like.
  void expect(std::span<const std::int64_t> grid, double work, bool may_add_fractions);
  // Throws Declined if no grid can run the part as perl would. The first one chooses the device.
  BoundPart bound(const Block& part, std::vector<std::int64_t> grid);
  // Null for the processor.
  cuda::Device* device() const { return device_.value(); }

  // For a part that changes nothing of the host's.
  void launch(const BoundPart& part);
  void launch_for_good(const BoundPart& part);
  // From here on the serial loop cannot start again.
  void commit() { has_changed_ = true; }
  bool may_run_again(Code after) const;
  void restore();

 private:
  cuda::Device* choose_device(const BoundPart& part) const;

  LoopCall& call_;
  std::size_t number_;
  const Plan& plan_;
  const Operands& operands_;
  Frame& frame_;
  double cells_ = 1;
  double work_ = 0;
  bool may_add_fractions_ = false;
  std::optional<cuda::Device*> device_;
  std::vector<std::pair<runtime::ArrayPtr, runtime::ArrayPtr>> backups_;
  bool may_give_up_ = false;
  bool has_changed_ = false;
};

// The small arrays in which a part takes and leaves single values.
runtime::Array& array_in(const Frame& frame, VariableId variable);
void start_in(const Frame& frame, VariableId total, Number value);
Scalar result_in(const Frame& frame, VariableId variable);

// Throws Declined unless it is one.
std::int64_t whole(const Scalar& number);

}  // namespace percuda::loops
