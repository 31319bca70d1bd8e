#pragma once

#include <span>
#include <string>

#include "src/parallel/dependence.hpp"
#include "src/parallel/draft.hpp"
#include "src/parallel/shorthand.hpp"

namespace percuda::parallel {

// Writes the serial code around an offload's launches.
class Control {
 public:
  Control(Draft& draft, Span span) : draft_(draft), kernel_(draft.kernel), span_(span) {}

  const Block& code() const { return code_; }
  Block take() { return std::exchange(code_, {}); }
  void emit(Stmt stmt) { code_.push_back(std::move(stmt)); }
  void emit(Block block) { ir::append(code_, std::move(block)); }
  // Gives what `write` emits, in place of keeping it.
  Block capture(const std::function<void()>& write);

  VariableId variable(std::string name, const ExprPtr& value);
  ExprPtr hold(const ExprPtr& value);
  // Bails out unless the condition holds. `that` completes "tested before the launch: that".
  void require(const ExprPtr& condition, std::string that = {});
  // An expression from inside the loop, which bails out where the checks there would have kept it from
  // running.
  ExprPtr speculate(const ExprPtr& expr);
  ExprPtr value_of(const ir::Polynomial& polynomial, const ir::Definitions& definitions);
  // The greatest of them, and at least zero.
  ExprPtr greatest_of(std::span<const ir::Polynomial> bounds, const ir::Definitions& definitions);
  void enforce(const Guard& guard, const ir::Definitions& definitions, const std::string& that);

  // An array of one element, in which a grid leaves a value.
  ExprPtr slot(std::string name, Primitive type, ir::Sharing sharing);
  void put(const ExprPtr& slot, const ExprPtr& value) { emit(store(slot, value)); }
  Stmt store(const ExprPtr& slot, const ExprPtr& value) const;
  static ExprPtr value_in(const ExprPtr& slot) { return ir::apply(Op::Load, {slot, word(0)}); }
  void perform(Routine routine, std::vector<ExprPtr> operands, std::optional<VariableId> result = {});

  // Each cell gets its own copy of every variable that the body assigns.
  Stmt nest(std::vector<ir::Parallel::Axis> axes, Block body);

 private:
  Draft& draft_;
  ir::Kernel& kernel_;
  Span span_;
  Block code_;
};

// The statement that combines a term into an element. `op` is the operation of the serial code, and for an
// extreme it is Less, or LessEqual if the term replaces a NaN too.
Stmt update_of(ir::Kernel& kernel, Combiner combiner, Op op, const ExprPtr& array, const ExprPtr& index,
               const ExprPtr& term, Span span);
// What leaves any other value as it is.
ExprPtr identity_of(Combiner combiner, Primitive type);

}  // namespace percuda::parallel
