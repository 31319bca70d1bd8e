#pragma once

#include <map>
#include <optional>
#include <vector>

#include "src/analysis/liveness.hpp"
#include "src/parallel/lists/flat_memory.hpp"
#include "src/parallel/lists/views.hpp"

namespace percuda::parallel {

// Rewrites a draft's expressions for the layouts of its lists. Boxes become their parts.
class FlatExpressions {
 public:
  FlatExpressions(Draft& draft, ListClasses& classes, const Layouts& layouts);

  // Of anything but a list that is not dense.
  ExprPtr rewritten(const ExprPtr& expr);
  // The slot of a list in the image or the arena.
  ExprPtr reference(const ExprPtr& list);
  BoxParts parts(const ExprPtr& boxed);
  // Of the item at this place of a list that has a view.
  ExprPtr index_in_view(const ExprPtr& list, const ExprPtr& place);

  // A list becomes its slot, with its index too if it is a record that has views. A box becomes its three
  // parts.
  bool is_replaced(VariableId variable);
  const std::vector<VariableId>& variables_for(VariableId variable);
  // What those get. `code` must run first.
  std::vector<ExprPtr> values_for(const ir::Assign& copy, Block& code, Span span);

  // Every record that is not dense has that many.
  std::int64_t places_of_record() const { return draft_.image.least_places; }
  Views& views() { return views_; }
  const Arena& arena() { return arena_.value(); }

 private:
  Layout layout_of(const ir::Expr& value) { return layouts_.of(classes_.of(value)); }
  const FlatMemory& memory_of(const ir::Expr& list);
  ExprPtr slot_of(const ir::Expr& load);
  std::optional<ListPath> path_to(const ir::Expr& value);
  ExprPtr index_of_record(const ExprPtr& record);
  ExprPtr length_of(const ExprPtr& list);
  ExprPtr place_of_key(const ir::Expr& lookup);
  ExprPtr on_list(const ExprPtr& expr);
  bool has_parts(const ir::Expr& boxed);
  ExprPtr with_rewritten_operands(const ExprPtr& expr);

  Draft& draft_;
  ir::Kernel& kernel_;
  ListClasses& classes_;
  const Layouts& layouts_;
  const ir::VariableSet assigned_;
  Views views_;
  std::optional<ImageMemory> image_;
  std::optional<Arena> arena_;
  std::map<VariableId, std::vector<VariableId>> variables_;
  std::map<std::size_t, ExprPtr> lengths_;  // By operand.
};

}  // namespace percuda::parallel
