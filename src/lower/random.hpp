#pragma once

#include "src/lower/context.hpp"

namespace percuda::core {

// Lowers `rand` and `srand`. The generator is two variables: a seed, and a count of the draws since.
class RandomDraws {
 public:
  explicit RandomDraws(Lowering& all);

  ExprPtr random(const ast::Call& call, Span span, bool is_seeding);

 private:
  void declare_generator(Span span);
  ExprPtr reseed(const ExprPtr& given, Span span);

  Kernel& kernel_;
  Builder& builder_;
  ExpressionLowering& expressions_;

  RandomSource random_source_;
  VariableId seed_ = builder_.declare("$seed");
  VariableId draws_ = builder_.declare({});
};

}  // namespace percuda::core
