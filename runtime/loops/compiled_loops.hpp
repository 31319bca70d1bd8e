#pragma once

#include <atomic>
#include <deque>
#include <map>

#include "runtime/runner/specialisation.hpp"
#include "runtime/threads/fork_safe.hpp"
#include "src/loops/offers.hpp"

namespace percuda::loops {

// What a cell or a survey inherits from the serial code. It has no arguments yet.
Signature signature_of_part(const Signature& host, std::size_t axes);

// A cell or a survey, typed for one signature.
struct TypedPart {
  TypedPart(const Signature& signature, ir::Kernel typed);

  runtime::Specialisation kernel;
  bool may_give_up = false;     // It may fail where the serial loop would not.
  bool adds_fractions = false;  // Or multiplies them, in another order than perl's.
};

// A plain kernel's plans, and all that has been made of them. Threads may share it.
class CompiledLoops {
 public:
  struct Outline {
    const Plan& plan;
    core::Kernel kernel;
    std::deque<TypedPart> typings;
    std::vector<Signature> refused;
  };

  struct Progress {
    std::atomic<bool> has_run = false;
    std::atomic<double> seconds_forgone = 0;  // What compiling it could have saved so far.
  };

  explicit CompiledLoops(const core::Kernel& kernel);

  // For testing: whether every loop that can run in parallel does, however little that gains.
  bool is_eager() const { return is_eager_; }
  const Offers& offers() const { return offers_; }
  const std::vector<VariableId>& operands_of(std::size_t plan) const { return operands_[plan]; }
  std::size_t most_operands() const { return most_operands_; }
  Progress& progress_of(std::size_t plan) { return progress_[plan]; }

  // `part` is one of the plan's own blocks.
  Outline& outline_of(const Plan& plan, const Block& part, const Variables& padded);
  // Null if no grid kernel can do that with such values.
  TypedPart* typed(Outline& outline, const Signature& signature);

 private:
  bool is_eager_;
  Offers offers_;
  std::vector<std::vector<VariableId>> operands_;
  std::size_t most_operands_ = sort_threshold + 1;
  std::deque<Progress> progress_;
  threads::ForkSafeMutex mutex_;
  std::map<std::pair<const Block*, Variables>, Outline> outlines_;
};

}  // namespace percuda::loops
