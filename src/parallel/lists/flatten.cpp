#include "src/parallel/lists/flatten.hpp"

#include <algorithm>

#include "src/analysis/counted_loop.hpp"
#include "src/analysis/liveness.hpp"
#include "src/analysis/uses.hpp"
#include "src/parallel/items.hpp"
#include "src/parallel/list_uses.hpp"
#include "src/parallel/lists/edits.hpp"
#include "src/parallel/lists/flat_expressions.hpp"
#include "src/parallel/lists/private_hashes.hpp"
#include "src/parallel/lists/small_records.hpp"

namespace percuda::parallel {
namespace {

class FlatStatements {
 public:
  FlatStatements(Draft& draft, ListClasses& classes, const Layouts& layouts)
      : kernel_(draft.kernel), classes_(classes), layouts_(layouts), flat_(draft, classes, layouts) {}

  std::optional<Refusal> run() {
    if (flat_.views().refusal()) return flat_.views().refusal();
    Block body = rewritten(kernel_.body);
    if (refusal_) return refusal_;
    if (layouts_.has(Layout::Arena)) reset_arena_in(*std::ranges::find_if(body, ir::loop_in));
    kernel_.body = std::move(body);
    return std::nullopt;
  }

 private:
  void reset_arena_in(Stmt& loop) {
    if (auto* region = loop.as<ir::Region>()) return reset_arena_in(region->body.front());
    ir::for_each_block(loop, [&](Block& iteration) {
      const auto first =
          std::ranges::find_if(iteration, [&](const Stmt& stmt) { return flat_.arena().is_used_by(stmt); });
      if (first == iteration.end()) return;
      const Block reset = flat_.arena().reset(first->span);
      iteration.insert(first, reset.begin(), reset.end());
    });
  }

  ExprPtr held(const ExprPtr& value, Block& out) {
    return value->as<ir::Constant>() ? value : hold(kernel_, value, out, span_);
  }

  Arena::Items items_of(std::size_t id) {
    return {classes_[id].holds.value_or(Holds::Integers), classes_[id].is_hash()};
  }

  // A record has a place for each field that is named.
  void make(const ir::Perform& maker, Block& out) {
    const std::size_t id = classes_.of(*maker.result);
    const ExprPtr length = classes_[id].is_hash() ? word(flat_.places_of_record())
                                                  : held(flat_.rewritten(maker.operands[2]), out);
    ir::append(out,
               flat_.arena().make(flat_.variables_for(*maker.result).front(), length, items_of(id), span_));
  }

  // The item is computed before the list changes.
  void put(const ExprPtr& item, const std::function<ExprPtr()>& find_slot, Block& out) {
    if (!is_boxed(*item)) {
      const ExprPtr value = held(is_list_typed(*item) ? flat_.reference(item) : flat_.rewritten(item), out);
      const ExprPtr slot = find_slot();
      return out.push_back(flat_.arena().store(slot, value, span_));
    }
    const BoxParts parts = flat_.parts(item);
    const BoxParts value{held(parts.bits, out), held(parts.tag, out), held(parts.number, out)};
    const ExprPtr slot = find_slot();
    ir::append(out, flat_.arena().store(slot, value, span_));
  }

  void edit_private(const ir::Perform& perform, Block& out) {
    const std::vector<ExprPtr>& operands = perform.operands;
    const Arena& arena = flat_.arena();
    const Arena::Items items = items_of(classes_.of(*operands[0]));
    const ExprPtr list = held(flat_.reference(operands[0]), out);
    const auto number = [&] { return held(flat_.rewritten(operands[1]), out); };
    const auto resize = [&](const ExprPtr& length) {
      ir::append(out, arena.resize(list, length, items, span_));
    };
    const auto new_slot = [&] {
      ir::append(out, arena.lengthen(list, items, span_));
      return arena.slot_of(list, minus(arena.length(list), word(1)));
    };
    switch (perform.routine) {
      case Routine::Set:
      case Routine::Overwrite:
        return put(
            operands[2], [&] { return arena.slot_of(list, number()); }, out);
      case Routine::Add: return put(operands[1], new_slot, out);
      case Routine::Pop:
      case Routine::Shift:
        return ir::append(out, arena.drop_end(list, perform.routine == Routine::Shift, span_));
      case Routine::Reach: return resize(held(plus(smaller(number(), word(INT32_MAX)), word(1)), out));
      case Routine::Resize:
        if (items.is_hash) refusal_ = {"it uses a whole hash, and that stays on the host"};
        return resize(number());
      default:
        refusal_ = {perform.routine == Routine::Sort ? "it sorts other values than numbers of one kind"
                                                     : "it uses a whole hash, and that stays on the host"};
    }
  }

  void edit(const ir::Perform& perform, Block& out) {
    const std::vector<ExprPtr>& operands = perform.operands;
    const std::size_t id = classes_.of(*operands[0]);
    if (layouts_.of(id) == Layout::Arena) return edit_private(perform, out);
    if (perform.routine == Routine::AddKey && layouts_.of(id) == Layout::Keyed)
      return ir::append(out, flat_.views().log_key(id, flat_.parts(operands[1]), *perform.result, span_));
    const ExprPtr view = stores_item(perform) ? flat_.views().list_for(id, *operands[1]) : nullptr;
    if (!view) return void(refusal_ = {"it adds keys to a hash that holds other values than numbers"});
    ir::append(out, flat_.views().store(view, flat_.index_in_view(operands[0], operands[1]),
                                        flat_.parts(operands[2]), span_));
  }

  void copy(const ir::Assign& whole, Block& out) {
    const bool needs_temporaries = ir::reads(whole.value, whole.variable);
    std::vector<ExprPtr> values = flat_.values_for(whole, out, span_);
    for (ExprPtr& value : values) value = needs_temporaries ? held(value, out) : value;
    const std::vector<VariableId>& variables = flat_.variables_for(whole.variable);
    for (std::size_t at = 0; at < values.size(); ++at)
      out.push_back(assign(variables[at], values[at], span_));
  }

  bool is_dense(const ExprPtr& list) { return layouts_.of(classes_.of(*list)) == Layout::Dense; }

  // False if it is an ordinary statement.
  bool rewrite_special(const Stmt& stmt, Block& out) {
    if (grows_record(stmt)) return !is_dense(stmt.as<ir::If>()->then.back().as<ir::Perform>()->operands[0]);
    if (const ExprPtr list = classes_.shared_list_filled_by(stmt); list && !is_dense(list)) {
      out.push_back(bail_out_unless(flat_.rewritten(negated(stmt.as<ir::If>()->condition)), span_));
      return true;
    }
    if (const auto* assignment = stmt.as<ir::Assign>(); assignment && flat_.is_replaced(assignment->variable))
      return copy(*assignment, out), true;
    const auto* perform = stmt.as<ir::Perform>();
    if (!perform) return false;
    if (perform->routine == Routine::NewList && flat_.is_replaced(*perform->result))
      return make(*perform, out), true;
    const auto is_flat = [&](const ExprPtr& operand) {
      return is_list_typed(*operand) && !is_dense(operand);
    };
    if (is_flat(perform->operands[0])) return edit(*perform, out), true;
    if (std::ranges::any_of(perform->operands, is_flat))
      refusal_ = {"it uses a whole hash, and that stays on the host"};
    return refusal_.has_value();
  }

  Block rewritten(const Block& block) {
    Block out;
    for (const Stmt& stmt : block) {
      span_ = stmt.span;
      if (rewrite_special(stmt, out)) continue;
      out.push_back(ir::with_blocks(stmt, [&](const Block& inner) { return rewritten(inner); }));
      ir::for_each_expr(out.back(), [&](ExprPtr& expr) { expr = flat_.rewritten(expr); });
    }
    return out;
  }

  ir::Kernel& kernel_;
  ListClasses& classes_;
  const Layouts& layouts_;
  FlatExpressions flat_;
  Span span_;
  std::optional<Refusal> refusal_;
};

bool has_aliases(const Block& block) {
  return find_stmt(block, [](const Stmt& stmt) {
    return any_node(stmt, [](const ir::Expr& node) {
      return node.is(Intrinsic::BoxAlias) || node.is(Intrinsic::CellIn) || node.is(Intrinsic::Unaliased);
    });
  });
}

// Where a variable is autovivified in an `else`, that becomes an `if` of its own, which is the form that is
// known.
Block with_plain_autovivifications(ir::Kernel& kernel, const Block& block) {
  Block out;
  for (const Stmt& stmt : block) {
    Stmt inner = ir::with_blocks(
        stmt, [&](const Block& nested) { return with_plain_autovivifications(kernel, nested); });
    auto* branch = inner.as<ir::If>();
    const std::optional<VariableId> flag = branch ? variable_of(*branch->condition) : std::nullopt;
    if (!flag || !kernel[*flag].is_flag || branch->otherwise.empty() ||
        !routine_in(branch->otherwise.front(), Routine::NewList)) {
      out.push_back(std::move(inner));
      continue;
    }
    const VariableId was_defined = ir::add_variable(kernel, "", branch->condition->type);
    kernel[was_defined].is_flag = true;
    out.push_back(assign(was_defined, branch->condition, stmt.span));
    out.push_back({stmt.span, ir::If{ir::read(kernel, was_defined), std::move(branch->then), {}}});
    out.push_back(
        {stmt.span, ir::If{negated(ir::read(kernel, was_defined)), std::move(branch->otherwise), {}}});
  }
  return out;
}

// Tells the runtime what the image needs.
void describe_image(ListImage& image, ListClasses& classes, const Layouts& layouts) {
  std::set<std::int64_t> stored;
  for (const std::size_t id : classes.all()) {
    if (layouts.of(id) == Layout::Image)
      stored.insert(classes[id].stored_places.begin(), classes[id].stored_places.end());
  }
  for (const std::size_t id : classes.all()) {
    const ListClass& list = classes[id];
    if (layouts.of(id) != Layout::Image) continue;
    image.has_keys |= list.has_lookups || list.is_counted;
    if (list.holds != Holds::Boxed && !list.holds_several_kinds) continue;
    for (const auto& [place, row] : classes.rows_of(id)) {
      if (place != ListClass::any_place) image.followed_fields.insert(place);
      image.follows_all_fields |= place == ListClass::any_place;
    }
    for (const auto& [place, part] : list.parts) {
      const bool may_be_stored = place == ListClass::any_place ? !stored.empty() : stored.contains(place);
      image.may_read_stored_fields |= may_be_stored && !list.stored_places.contains(place);
    }
  }
}

}  // namespace

std::optional<Refusal> flatten_lists(Draft& draft, std::size_t& first, bool needs_arena) {
  ir::Kernel& kernel = draft.kernel;
  if (has_aliases(kernel.body)) return Refusal{"it uses an array whose elements have other names"};
  erase_statements(kernel.body, [](const Stmt& stmt) { return routine_in(stmt, Routine::Reserve); });
  const std::size_t rest = kernel.body.size() - first;
  kernel.body = with_plain_autovivifications(kernel, kernel.body);
  expand_private_hashes(kernel);
  expand_edits(kernel);
  split_small_records(kernel);

  ListClasses classes(kernel);
  const Layouts layouts(classes, needs_arena);
  if (layouts.refusal()) return layouts.refusal();
  describe_image(draft.image, classes, layouts);
  std::optional<Refusal> refusal = FlatStatements(draft, classes, layouts).run();
  first = kernel.body.size() - rest;
  return refusal;
}

}  // namespace percuda::parallel
