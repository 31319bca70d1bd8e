#pragma once

#include <functional>
#include <optional>
#include <utility>
#include <vector>

#include "src/specialise/context.hpp"

namespace percuda::specialise {

// Types subs that are not inlined. Each is typed once, for all that its calls pass it.
class SubTyping {
 public:
  explicit SubTyping(Typing& all);

  void call(const core::Call& call, Span span);
  void type_sub(std::size_t place);

  // Whether anything has been learnt since the last call.
  bool take_growth() { return std::exchange(has_grown_, false); }

 private:
  // All that the calls of a sub pass it, and all that it returns.
  struct SubKinds {
    std::optional<std::vector<Kind>> parameters;  // Nothing until a call is reached.
    std::optional<std::vector<Kind>> results;     // Nothing until its end is.
  };

  std::vector<ir::ExprPtr> pass(const std::vector<Value>& values, std::optional<std::vector<Kind>>& kinds,
                                Span span);
  Value receive(const Kind& kind, const std::function<ir::VariableId(const ir::Type&)>& declare, Span span);

  const core::Kernel& source_;
  ir::Kernel& kernel_;
  Writer& writer_;
  ArrayTable& arrays_;
  Effects& effects_;
  Representations& representations_;
  Variables& variables_;
  Inputs& inputs_;
  StatementTyping& statements_;
  CountedLoops& loops_;
  ValueTyping& values_;
  AliasGuards& aliases_;

  std::vector<SubKinds> sub_kinds_;
  bool has_grown_ = false;
};

}  // namespace percuda::specialise
