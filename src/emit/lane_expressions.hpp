#pragma once

#include <functional>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "src/analysis/divergence.hpp"
#include "src/emit/c_expressions.hpp"
#include "src/schedule/places.hpp"
#include "src/support/restore.hpp"

namespace percuda::emit {

// Spells expressions for a whole gang, in Clang's vector types over prelude/cpu.inc. A Bool is a mask, and an
// array is its offset. `on` names the mask of the lanes that evaluate the expression.
class LaneExpressions {
 public:
  // `places` may be null if nothing is loaded or stored.
  LaneExpressions(const ir::Kernel& kernel, CExpressions& scalars, const ir::Divergence& lanes,
                  const schedule::Places* places, bool is_streaming)
      : kernel_(kernel), scalars_(scalars), lanes_(lanes), places_(places), is_streaming_(is_streaming) {}

  // The scalar that holds the first lane's counter.
  void name_first_lane(std::string name) { first_lane_ = std::move(name); }
  // Accesses are in this loop for as long as the result lives.
  Restore<std::optional<ir::VariableId>> enter_loop(ir::VariableId counter) { return {loop_, counter}; }
  // Gives the vector that stands for the gang's elements at a place, if one does.
  using Stage = std::function<std::optional<std::string>(const schedule::Place&)>;
  void stage(Stage stage) { stage_ = std::move(stage); }

  // Of the first lane. The place must move evenly from lane to lane.
  std::string first_offset(const schedule::Place& place);
  std::string element_type(ir::ArrayId array) const;
  // A `pc::Walk` over the array.
  std::string walk(ir::ArrayId array, const std::string& first, const ir::Polynomial& across,
                   const ir::Polynomial& along);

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
  // Neighbouring elements, which may go down memory.
  struct Run {
    std::string first;  // A pointer.
    int step;
    std::string prefetch;  // An expression, or empty.
  };

  std::string spell(const ir::Polynomial& polynomial);
  std::optional<Run> run_at(const schedule::Place& place, bool writes);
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
  const schedule::Places* places_;
  bool is_streaming_;  // Each gang is followed by its neighbour along memory.
  std::string first_lane_;
  std::optional<ir::VariableId> loop_;
  Stage stage_;
};

}  // namespace percuda::emit
