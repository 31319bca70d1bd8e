#pragma once

#include <functional>
#include <string>
#include <vector>

#include "src/analysis/divergence.hpp"
#include "src/emit/c_expressions.hpp"

namespace percuda::emit {

// Spells expressions for a whole gang, in Clang's vector types over prelude/cpu.inc. A Bool is a mask, and an
// array is its offset. `on` names the mask of the lanes that evaluate the expression.
class LaneExpressions {
 public:
  LaneExpressions(const ir::Kernel& kernel, CExpressions& scalars, const ir::Divergence& lanes,
                  bool is_streaming)
      : kernel_(kernel), scalars_(scalars), lanes_(lanes), is_streaming_(is_streaming) {}

  // The type of one lane, and of all.
  std::string lane_type(const ir::Type& type) const;
  std::string type(const ir::Type& type) const { return "pc::Lanes<" + lane_type(type) + ">"; }

  std::string expr(const ir::Expr& expr, const std::string& on);
  std::string select(const ir::Type& type, const std::string& mask, const std::string& if_on,
                     const std::string& if_off) const;
  std::string store(const ir::Store& store, const std::string& on);
  // One lane of a variable that varies, as a scalar of its type.
  std::string in_lane(ir::VariableId variable, const std::string& lane);

 private:
  std::string offset(const ir::Expr& array, const ir::Expr& index, const std::string& on);
  std::string load(const ir::Expr& expr, const std::string& on);
  std::string access(std::string_view function, const ir::Type& value, const ir::Expr& array,
                     const ir::Expr& index, const std::string& on);
  std::string operation(const ir::Expr& expr, ir::Op op, const std::string& on);
  std::string choice(const ir::Expr& expr, const std::string& on);
  std::string guarded(const ir::Expr& expr, const std::string& mask);
  std::string conversion(const ir::Expr& expr, const std::string& on);
  std::string builtin(const ir::Expr& expr, const Builtin& builtin, const std::string& on);
  // Names the operands, and yields what `combine` makes of those names.
  std::string with_operands(const ir::Expr& expr, const std::string& on,
                            const std::function<std::string(const std::vector<std::string>&)>& combine);
  std::string lane_by_lane(const ir::Expr& expr, const std::string& function, const std::string& on);
  bool is_harmless(const ir::Expr& expr) const;

  const ir::Kernel& kernel_;
  CExpressions& scalars_;
  const ir::Divergence& lanes_;
  bool is_streaming_;  // Each gang is followed by its neighbour along memory.
};

}  // namespace percuda::emit
