#include "src/lower/new_objects.hpp"

#include <algorithm>
#include <set>
#include <span>

#include "src/core/fold.hpp"
#include "src/core/records.hpp"

namespace percuda::core {
namespace {

// Follows one new array through the statements after it.
class NewObject {
 public:
  explicit NewObject(VariableId variable) : names_{variable} {}

  bool is_blessed_in(std::span<const Stmt> rest) {
    for (const Stmt& stmt : rest) {
      const auto* assign = stmt.as<Assign>();
      if (blesses_it(stmt)) return true;
      if (assign && is_it(assign->value)) {
        names_.insert(assign->variable);
      } else if (may_show_it({stmt})) {
        return false;
      }
    }
    return false;
  }

 private:
  bool is_it(const ExprPtr& value) const {
    return value->as<Read>() && names_.contains(value->as<Read>()->variable);
  }

  bool blesses_it(const Stmt& stmt) const {
    const auto* store = stmt.as<Store>();
    const auto* key = store ? store->element->operands[1]->as<Literal>() : nullptr;
    return key && key->bytes == class_key && is_it(store->element->operands[0]);
  }

  // Using its parts does not.
  bool shows_it(const ExprPtr& value) const {
    const std::size_t first =
        (value->is_part() || value->is(Form::Length)) && is_it(value->operands[0]) ? 1 : 0;
    return is_it(value) || std::ranges::any_of(std::span(value->operands).subspan(first),
                                               [&](const ExprPtr& operand) { return shows_it(operand); });
  }

  bool may_show_it(const Block& block) const {
    bool found = false;
    std::set<LabelId> own_labels;
    for_each_stmt(block, [&](const Stmt& stmt) {
      if (const auto* region = stmt.as<Region>()) own_labels.insert(region->label);
      found |= stmt.as<Call>() || (stmt.as<Leave>() && !own_labels.contains(stmt.as<Leave>()->label));
      for (const VariableId set : variables_set_by(stmt)) found |= names_.contains(set);
      const std::vector<ExprPtr> values = expressions_of(stmt);
      for (std::size_t at = stmt.as<Edit>() && is_it(values[0]) ? 1 : 0; at < values.size(); ++at)
        found |= shows_it(values[at]);
    });
    return found;
  }

  std::set<VariableId> names_;
};

void find_in(Block& block) {
  for (std::size_t at = 0; at < block.size(); ++at) {
    for (Block* inner : blocks_in(block[at])) find_in(*inner);
    auto* assign = std::get_if<Assign>(&block[at].node);
    if (!assign || !assign->value->as<NewArray>() ||
        !NewObject(assign->variable).is_blessed_in(std::span(block).subspan(at + 1)))
      continue;
    NewArray object = *assign->value->as<NewArray>();
    object.is_object = true;
    assign->value = make(assign->value->span, object, assign->value->operands);
  }
}

}  // namespace

void find_new_objects(Kernel& kernel) {
  if (std::ranges::count(kernel.keys, class_key) == 0) return;
  find_in(kernel.body);
  for (Sub& sub : kernel.subs) find_in(sub.body);
}

}  // namespace percuda::core
