#include "src/parallel/element_updates.hpp"

#include <algorithm>
#include <utility>

#include "src/analysis/invariants.hpp"
#include "src/analysis/uses.hpp"
#include "src/parallel/items.hpp"
#include "src/parallel/recurrences.hpp"

namespace percuda::parallel {
namespace {

bool is_any(VariableId /*variable*/) { return true; }

bool stores_to(const Stmt& stmt, ArrayId array) {
  return stmt.as<ir::Store>() && is_part_of(*stmt.as<ir::Store>()->array, array);
}

// `$top[$k] = $v if $v > $top[$k]` becomes a store of one or the other.
Block store_unconditionally(const Iterations& loop, ArrayId array) {
  ir::Kernel& kernel = loop.kernel;
  Block body = loop.body;
  std::map<VariableId, int> reads = count_reads(loop.cell(loop.closing));
  const auto keeps_to_itself = [&](const Block& arm) {
    std::map<VariableId, int> own = count_reads(arm);
    return std::ranges::all_of(ir::variables_set_in(arm), [&](VariableId set) {
      return own[set] == reads[set] && !loop.live.contains(set) && !loop.wanted.contains(set);
    });
  };
  ir::rewrite_statements(body, [&](Stmt stmt, Block& out) {
    auto* branch = stmt.as<ir::If>();
    const auto is_plain = [](const Stmt& inner) { return inner.as<ir::Check>() || inner.as<ir::Assign>(); };
    const auto loads = [&](const ir::Expr& node) {
      return node.is(Op::Load) && is_part_of(*node.operands[0], array);
    };
    if (!branch || !branch->otherwise.empty() || branch->then.empty() ||
        !stores_to(branch->then.back(), array) ||
        !std::all_of(branch->then.begin(), branch->then.end() - 1, is_plain) ||
        !any_node(expanded_at(out, out.size(), branch->condition, is_any), loads) ||
        !keeps_to_itself(branch->then))
      return out.push_back(std::move(stmt));
    const VariableId is_taken = ir::add_variable(kernel, "", Primitive::Bool);
    out.push_back(assign(is_taken, branch->condition, stmt.span));
    ir::Store& store = *branch->then.back().as<ir::Store>();
    store.value = ir::apply(Op::Select, {ir::read(kernel, is_taken), store.value,
                                         ir::apply(Op::Load, {store.array, store.index})});
    for (Stmt& inner : branch->then)
      out.push_back(inner.as<ir::Check>() ? bail_out_unless(inner.as<ir::Check>()->condition, inner.span)
                                          : std::move(inner));
  });
  return body;
}

class UpdateFinder {
 public:
  UpdateFinder(Iterations& loop, ArrayId array)
      : loop_(loop),
        kernel_(loop.kernel),
        array_(array),
        body_(store_unconditionally(loop, array)),
        slice_(kernel_, body_, {.arrays = {array}}),
        old_(ir::add_variable(kernel_, "", ir::loaded_type(kernel_[array].storage))) {}

  std::optional<Block> run() && {
    if (!find_sites(body_) || is_used_otherwise()) return std::nullopt;
    Block setup;
    auto* list = loop_.draft.source_of<PackedList>(array_);
    const ExprPtr whole = ir::whole_array(kernel_, array_);
    if (list) {
      const VariableId has_holes = ir::add_variable(kernel_, "has_holes", Primitive::I64);
      setup.push_back({{}, ir::Perform{Routine::HasHoles, {whole}, has_holes}});
      is_complete_ = is_equal(ir::with_range(loop_.read(has_holes), {0, 1}), word(0));
      if (needs_every_element_) setup.push_back(bail_out_unless(is_complete_, loop_.span));
      if (!needs_every_element_)
        marks_ = loop_.draft.add_array("@is_updated", Storage::I32, kernel_[array_].rank);
    }
    if (marks_) {
      kernel_[*marks_].sharing = ir::Sharing::Updated;
      loop_.draft.source_of<PackedList>(array_)->updated = marks_;
    }
    kernel_[array_].sharing = ir::Sharing::Updated;
    loop_.body = rewritten(body_);
    return setup;
  }

 private:
  struct Site {
    Combiner combiner;
    Op op;
    ExprPtr term;
    ExprPtr is_safe;
    ExprPtr row;  // Without variables.
  };

  // The stored value, with `old_` for the element.
  ExprPtr effect_of(const Block& block, std::size_t at) {
    const ir::Store& store = *block[at].as<ir::Store>();
    const ExprPtr element = expanded_at(block, at, ir::apply(Op::Load, {store.array, store.index}), is_any);
    const auto is_element = [&](const ir::Expr& node) { return ir::same_form(node, *element); };
    bool takes_zero = false;
    const ExprPtr value =
        ir::rewrite_bottom_up(expanded_at(block, at, store.value, is_any), [&](const ExprPtr& node) {
          if (!node->is(Op::Select) || !is_element(*ir::without_exact_conversions(node->operands[1])) ||
              !are_same_if_defined(node, node->operands[1]))
            return node;
          takes_zero |= tested_for_hole(*node->operands[0]) != nullptr;
          return node->operands[1];
        });
    needs_every_element_ |= !takes_zero;
    return ir::rewrite_bottom_up(
        value, [&](const ExprPtr& node) { return is_element(*node) ? loop_.read(old_) : node; });
  }

  std::optional<Site> site_at(const Block& block, std::size_t at) {
    const Depends depends = [&](const ir::Expr& expr) {
      return slice_.contains(expr) || ir::reads(std::make_shared<const ir::Expr>(expr), old_);
    };
    // An element of a narrow type is widened for the step, and rounded after it.
    ExprPtr effect = ir::rewrite_bottom_up(effect_of(block, at), [&](const ExprPtr& node) {
      return node->is(Op::Convert) && variable_of(*node->operands[0]) == old_ &&
                     ir::is_exact_conversion(*node)
                 ? ir::make({}, node->type, ir::Read{old_})
                 : node;
    });
    if (effect->is(Op::Convert) &&
        ir::is_fraction(effect->type) == ir::is_fraction(effect->operands[0]->type))
      effect = effect->operands[0];
    if (ir::is_fraction(effect->type) == info(kernel_[array_].storage).is_integer) return std::nullopt;
    if (const auto steps = steps_from(old_, effect, depends)) {
      const bool may_overflow_unseen =
          steps->size() == 1 && steps->front().op == Op::Multiply && ir::is_integer(effect->type);
      if (steps->size() != 1 || may_overflow_unseen) return std::nullopt;
      return Site{steps->front().combiner(), steps->front().op, steps->front().term};
    }
    const std::optional<Extreme> extreme = as_extreme(old_, effect, depends);
    if (!extreme || extreme->held_key || ir::constant_truth(*extreme->condition) != true) return std::nullopt;
    needs_every_element_ = true;
    return Site{extreme->order, extreme->takes_nan ? Op::LessEqual : Op::Less, extreme->value,
                is_orderly(*extreme, extreme->value)};
  }

  bool find_sites(const Block& block) {
    bool suits = true;
    for (std::size_t at = 0; at < block.size() && suits; ++at) {
      const Stmt& stmt = block[at];
      ir::for_each_block(stmt, [&](const Block& inner) {
        suits = suits && !(slice_.contains(stmt) && find_stmt(inner, target_of)) && find_sites(inner);
      });
      if (!stores_to(stmt, array_)) continue;
      const ir::Store& store = *stmt.as<ir::Store>();
      std::optional<Site> site = site_at(block, at);
      suits = site && store.array->array_type().origins.size() == 1 && !slice_.contains(*store.array) &&
              !slice_.contains(*store.index) &&
              (sites_.empty() || sites_.begin()->second.combiner == site->combiner);
      if (!suits) break;
      site->row = expanded_at(block, at, store.array, is_any);
      needs_every_element_ |= site->row->as<ir::Read>() ||
                              (site->row->is(Op::Row) && !site->row->operands[0]->as<ir::WholeArray>());
      sites_[&stmt] = std::move(*site);
    }
    return suits;
  }

  // Then an element that has been updated is not zero, and the runtime needs no mark to tell it from a hole.
  bool only_counts() const {
    return !loop_.draft.assumed.is_final && kernel_[array_].storage == Storage::I64 &&
           std::ranges::all_of(sites_, [](const auto& entry) {
             return entry.second.op == Op::Add && ir::is_integer(entry.second.term->type) &&
                    entry.second.term->range.least > 0;
           });
  }

  bool is_used_otherwise() {
    return find_stmt(body_, [&](const Stmt& stmt) {
      if (!slice_.contains(stmt) || sites_.contains(&stmt)) return false;
      if (const auto* check = stmt.as<ir::Check>()) {
        const Code code = check->fault->code;
        needs_every_element_ |= code == Code::Uninitialized;
        return code != Code::Uninitialized && code != Code::Overflow && code != Code::DoesNotFit &&
               code != Code::BailOut;
      }
      const auto* temporary = stmt.as<ir::Assign>();
      return !temporary || loop_.live.contains(temporary->variable) ||
             loop_.wanted.contains(temporary->variable) || is_read_at_ends(temporary->variable);
    });
  }

  bool is_read_at_ends(VariableId variable) const {
    return ir::Liveness(body_).at_start_of(body_).contains(variable) ||
           ir::Liveness(loop_.closing).at_start_of(loop_.closing).contains(variable);
  }

  Block rewritten(const Block& block) {
    Block made;
    for (const Stmt& stmt : block) {
      const auto found = sites_.find(&stmt);
      if (found == sites_.end()) {
        if (!slice_.contains(stmt))
          made.push_back(ir::with_blocks(stmt, [&](const Block& inner) { return rewritten(inner); }));
        continue;
      }
      const auto& [combiner, op, term, is_safe, row] = found->second;
      const ir::Store& store = *stmt.as<ir::Store>();
      if (is_safe) made.push_back(bail_out_unless(is_safe, stmt.span));
      made.push_back(update_of(kernel_, combiner, op, store.array, store.index, term, stmt.span));
      if (!marks_ || only_counts()) continue;
      ExprPtr marks = ir::whole_array(kernel_, *marks_);
      if (row->is(Op::Row)) marks = ir::apply(Op::Row, {marks, row->operands[1]});
      made.push_back(
          when(negated(is_complete_), {update_of(kernel_, Combiner::BitOr, Op::BitOr, marks, store.index,
                                                 ir::integer(Primitive::I32, 1), stmt.span)}));
    }
    return made;
  }

  Iterations& loop_;
  ir::Kernel& kernel_;
  ArrayId array_;
  const Block body_;
  const ir::Dependents slice_;
  VariableId old_;
  std::map<const Stmt*, Site> sites_;
  bool needs_every_element_ = false;  // A hole does not count as zero.
  ExprPtr is_complete_;
  std::optional<ArrayId> marks_;
};

bool adds_one(const Stmt& stmt, VariableId variable) {
  const auto* step = stmt.as<ir::Assign>();
  return step && step->variable == variable && step->value->is(Op::Add) &&
         variable_of(*step->value->operands[0]) == variable &&
         step->value->operands[1]->range == ir::Range::just(1);
}

// Follows a cursor through a block.
class CursorWalk {
 public:
  CursorWalk(ArrayId array, VariableId cursor) : array_(array), cursor_(cursor) {}

  // Whether each store of the block is at the value that the cursor has just before a step of its own.
  bool covers(const Block& block) && {
    return std::ranges::all_of(block, [&](const Stmt& stmt) { return take(stmt); }) && !owes_step_;
  }

 private:
  static std::optional<VariableId> variable_in(const ir::Expr& index) {
    return variable_of(index.is(Op::FromEnd) ? *index.operands[0] : index);
  }
  bool is_current(std::optional<VariableId> variable) const {
    return variable && (variable == cursor_ || current_.contains(*variable));
  }
  bool is_claimed(std::optional<VariableId> variable) const {
    return variable && claimed_.contains(*variable);
  }

  bool take(const Stmt& stmt) {
    bool suits = !owes_step_ || ir::labels_left_by({&stmt, 1}).empty();
    ir::for_each_block(stmt, [&](const Block& inner) {
      const auto stores = [&](const Stmt& one) { return stores_to(one, array_); };
      suits &= CursorWalk(array_, cursor_).covers(inner) && !(owes_step_ && find_stmt(inner, stores));
    });
    if (!suits) return false;
    if (stores_to(stmt, array_)) return take_store(variable_in(*stmt.as<ir::Store>()->index));
    if (!adds_one(stmt, cursor_)) return take_other(stmt);
    claimed_ = std::exchange(owes_step_, false) ? ir::VariableSet{} : current_;
    current_.clear();
    return true;
  }

  bool take_store(std::optional<VariableId> place) {
    const bool is_before_step = is_current(place) && !owes_step_;
    const bool suits = is_before_step || is_claimed(place);
    owes_step_ |= is_before_step;
    claimed_.clear();
    return suits;
  }

  bool take_other(const Stmt& stmt) {
    const auto* copy = stmt.as<ir::Assign>();
    const std::optional<VariableId> source = copy ? variable_in(*copy->value) : std::nullopt;
    ir::VariableSet* const joined = is_current(source) ? &current_ : is_claimed(source) ? &claimed_ : nullptr;
    const ir::VariableSet changed = ir::variables_set_in({&stmt, 1});
    for (ir::VariableSet* holders : {&current_, &claimed_})
      std::erase_if(*holders,
                    [&](VariableId holder) { return changed.contains(holder) || changed.contains(cursor_); });
    if (copy && joined) joined->insert(copy->variable);
    return !copy || copy->variable != cursor_;
  }

  ArrayId array_;
  VariableId cursor_;
  ir::VariableSet current_;  // These hold the cursor's value.
  ir::VariableSet claimed_;  // These hold its value before the last step, which no store has used.
  bool owes_step_ = false;
};

}  // namespace

std::optional<Block> update_elements(Iterations& loop, ArrayId array) {
  return UpdateFinder(loop, array).run();
}

std::optional<VariableId> cursor_of(const Iterations& loop, ArrayId array) {
  const std::vector<ir::Access> accesses = ir::accesses_to(array, loop.body);
  const auto is_plain_store = [](const ir::Access& access) {
    return !access.is_load && access.array->as<ir::WholeArray>();
  };
  if (!std::ranges::all_of(accesses, is_plain_store)) return std::nullopt;
  const ir::VariableSet assigned = ir::variables_set_in(loop.body);
  for (const VariableId variable : ir::VariableSet(ir::Liveness(loop.body).at_start_of(loop.body))) {
    if (assigned.contains(variable) && CursorWalk(array, variable).covers(loop.body)) return variable;
  }
  return std::nullopt;
}

}  // namespace percuda::parallel
