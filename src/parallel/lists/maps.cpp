#include "src/parallel/lists/maps.hpp"

#include <algorithm>

#include "src/analysis/uses.hpp"
#include "src/parallel/items.hpp"
#include "src/parallel/list_uses.hpp"
#include "src/parallel/lists/classes.hpp"
#include "src/parallel/lists/copies.hpp"

namespace percuda::parallel {
namespace {

using Statements = std::span<const Stmt>;

// Whether neither sets a variable that the other uses.
bool share_no_variable(Statements one, Statements other) {
  const auto sets_any_of = [](Statements setter, Statements user) {
    const std::map<VariableId, int> reads = count_reads(user);
    const ir::VariableSet set = ir::variables_set_in(user);
    return std::ranges::any_of(ir::variables_set_in(setter), [&](VariableId variable) {
      return reads.contains(variable) || set.contains(variable);
    });
  };
  return !sets_any_of(one, other) && !sets_any_of(other, one);
}

// What statements do to memory that they have not made.
struct OuterMemory {
  explicit OuterMemory(Statements code, ir::VariableSet fresh) {
    fresh.merge(fresh_lists_in(code));
    const auto is_outer = [&](const ExprPtr& operand) {
      return is_list_typed(*operand) && !(variable_of(*operand) && fresh.contains(*variable_of(*operand)));
    };
    ir::for_each_stmt(code, [&](const Stmt& stmt) {
      const auto* perform = stmt.as<ir::Perform>();
      is_written |=
          target_of(stmt) || (perform && !perform->operands.empty() && is_outer(perform->operands[0]));
      is_read |= perform && std::ranges::any_of(perform->operands, is_outer);
      is_read |= any_node(stmt, [&](const ir::Expr& node) {
        return node.is(Op::Load) || std::ranges::any_of(node.operands, is_outer);
      });
    });
  }

  bool is_read = false;
  bool is_written = false;
};

// A new list in a block, and the loop there that fills it.
class Map {
 public:
  static std::optional<Map> at(Draft& draft, Block& block, std::size_t maker) {
    const ir::Perform* const made = routine_in(block[maker], Routine::NewList);
    if (!made || made->operands[2]->range != ir::Range::just(0) ||
        ir::constant_truth(*made->operands[1]) != false)
      return std::nullopt;
    Map map(draft, block, maker);
    return map.is_sound() ? std::optional(map) : std::nullopt;
  }

  bool fuse_with_reader() {
    const auto reader = std::ranges::find_if(from(filler_ + 1), [&](const Stmt& stmt) {
      return !stmt.as<ir::Assign>() && !stmt.as<ir::Check>() && !routine_in(stmt, Routine::NewList);
    });
    const std::size_t place = filler_ + 1 + (reader - from(filler_ + 1).begin());
    const auto* const loop = place < block_.size() ? block_[place].as<ir::For>() : nullptr;
    if (!loop || !is_only_read_by(*loop) || !can_wait_for(between(filler_ + 1, place + 1))) return false;

    const Span span = block_[filler_].span;
    Block counting;
    const ExprPtr count = count_trips(counting);
    const VariableId item = ir::add_variable(
        kernel_, "", find_stmt(filler().body, is_add())->as<ir::Perform>()->operands[1]->type);
    ir::For& reading = *block_[place].as<ir::For>();
    Block making{assign(filler().counter, plus(filler().begin, ir::read(kernel_, reading.counter)), span)};
    ir::append(making, body_with([&](const ExprPtr& value) { return assign(item, value, span); }));
    // Only the serial loop can tell which error comes first.
    ir::for_each_stmt(making, [](Stmt& stmt) {
      if (stmt.as<ir::Check>() && !is_bail_out(stmt))
        stmt = bail_out_unless(stmt.as<ir::Check>()->condition, stmt.span);
    });
    reading.body.insert(reading.body.begin(), making.begin(), making.end());
    const Stmt covers_all = bail_out_unless(is_equal(std::exchange(reading.end, count), count), span);
    block_.insert(block_.begin() + std::ssize(between(0, place)), covers_all);
    ir::rewrite_bottom_up(block_, [&](const ExprPtr& node) {
      if (node->operands.empty() || variable_of(*node->operands[0]) != list_) return node;
      return loads_item(*node) ? ir::read(kernel_, item) : count;
    });
    replace(filler_, filler_ + 1, std::move(counting));
    replace(maker_, maker_ + 1, {});
    return true;
  }

  bool fill_in_place() {
    const std::size_t place = first_reader(filler_ + 1);
    const auto* const keeper = place < block_.size() ? block_[place].as<ir::Perform>() : nullptr;
    if (!keeper || !keeps_row(*keeper)) return false;
    const Statements keeping = between(filler_ + 1, place + 1);
    const auto prepares = [](const Stmt& stmt) { return stmt.as<ir::Assign>() || as_growth(stmt); };
    if (!std::ranges::all_of(keeping.first(keeping.size() - 1), prepares) ||
        !share_no_variable(between(filler_, filler_ + 1), keeping) ||
        count_reads(between(filler_, filler_ + 1)).contains(*variable_of(*keeper->operands[0])))
      return false;

    Block code;
    Stmt making = block_[maker_];
    making.as<ir::Perform>()->operands[2] = count_trips(code);
    code.push_back(std::move(making));
    code.insert(code.end(), keeping.begin(), keeping.end());
    const ExprPtr index = minus(ir::read(kernel_, filler().counter), filler().begin);
    filler().body = body_with([&](const ExprPtr& value) {
      return Stmt{block_[filler_].span, ir::Perform{Routine::Set, {ir::read(kernel_, list_), index, value}}};
    });
    code.push_back(block_[filler_]);
    replace(filler_, place + 1, std::move(code));
    replace(maker_, maker_ + 1, {});
    draft_.rows_in_place.insert(list_);
    return true;
  }

 private:
  Map(Draft& draft, Block& block, std::size_t maker)
      : draft_(draft),
        kernel_(draft.kernel),
        block_(block),
        maker_(maker),
        list_(block[maker].as<ir::Perform>()->result.value()),
        filler_(first_reader(maker)) {}

  Statements from(std::size_t first) const { return Statements(block_).subspan(first); }
  Statements between(std::size_t first, std::size_t end) const { return from(first).first(end - first); }
  ir::For& filler() const { return *block_[filler_].as<ir::For>(); }
  int reads_in(Statements code) const { return count_reads(code)[list_]; }
  std::size_t first_reader(std::size_t at) const {
    while (at < block_.size() && reads_in(between(at, at + 1)) == 0) ++at;
    return at;
  }
  std::function<bool(const Stmt&)> is_add() const {
    return [list = list_](const Stmt& stmt) {
      return routine_in(stmt, Routine::Add) && variable_of(*stmt.as<ir::Perform>()->operands[0]) == list;
    };
  }

  bool is_sound() const {
    if (filler_ == block_.size() || !block_[filler_].as<ir::For>() ||
        kernel_[filler().counter].type != ir::Type{Primitive::I64})
      return false;
    int adds = 0;
    ir::for_each_stmt(filler().body, [&](const Stmt& stmt) { adds += is_add()(stmt) ? 1 : 0; });
    return reads_in(between(filler_, filler_ + 1)) == adds && happens_once(filler().body, is_add()) &&
           reads_in(from(filler_)) == reads_in(kernel_.body) && count_assignments(kernel_.body)[list_] == 1;
  }

  // Apart from its length, and always at the loop's counter.
  bool is_only_read_by(const ir::For& loop) const {
    if (loop.begin->range != ir::Range::just(0) || kernel_[loop.counter].type != ir::Type{Primitive::I64} ||
        !ir::labels_left_by(loop.body).empty())
      return false;
    const auto count_nodes = [&](Statements code, const auto& suits) {
      int count = 0;
      ir::for_each_stmt(code, [&](const Stmt& stmt) {
        ir::for_each_node(stmt, [&](const ExprPtr& node) {
          count +=
              !node->operands.empty() && variable_of(*node->operands[0]) == list_ && suits(*node) ? 1 : 0;
        });
      });
      return count;
    };
    const int lengths =
        count_nodes(from(filler_ + 1), [](const ir::Expr& node) { return node.is(Intrinsic::Length); });
    const int loads = count_nodes(loop.body, [&](const ir::Expr& node) {
      if (!loads_item(node)) return false;
      const ExprPtr& index = node.operands[1];
      return variable_of(index->is(Op::FromEnd) ? *index->operands[0] : *index) == loop.counter;
    });
    return loads > 0 && lengths + loads == reads_in(from(filler_ + 1));
  }

  bool can_wait_for(Statements later) const {
    const Statements own = between(filler_, filler_ + 1);
    const OuterMemory memory(own, {list_});
    return !memory.is_written && !(memory.is_read && OuterMemory(later, {}).is_written) &&
           share_no_variable(own, later);
  }

  // Whether it is the list's one use, and puts it in a list that was there before the loop.
  bool keeps_row(const ir::Perform& keeper) const {
    const std::optional<VariableId> target = variable_of(*keeper.operands[0]);
    return (keeper.routine == Routine::Add || keeper.routine == Routine::Set) &&
           variable_of(*keeper.operands.back()) == list_ && reads_in(from(filler_ + 1)) == 1 && target &&
           !count_assignments(kernel_.body).contains(*target);
  }

  // The loop's start becomes a variable or a constant.
  ExprPtr count_trips(Block& code) const {
    const Span span = block_[filler_].span;
    ir::For& loop = filler();
    if (!loop.begin->as<ir::Constant>()) loop.begin = hold(kernel_, loop.begin, code, span);
    const ExprPtr end = larger(loop.end, loop.begin);
    code.push_back(bail_out_unless(ir::apply(Op::SubtractFits, {end, loop.begin}), span));
    return hold(kernel_, minus(end, loop.begin), code, span);
  }

  Block body_with(const std::function<Stmt(const ExprPtr&)>& instead_of_add) const {
    Block body = filler().body;
    ir::for_each_stmt(body, [&](Stmt& stmt) {
      if (is_add()(stmt)) stmt = instead_of_add(stmt.as<ir::Perform>()->operands[1]);
    });
    return body;
  }

  void replace(std::size_t first, std::size_t end, Block code) const {
    const auto at = [&](std::size_t place) { return block_.begin() + static_cast<std::ptrdiff_t>(place); };
    block_.insert(block_.erase(at(first), at(end)), code.begin(), code.end());
  }

  Draft& draft_;
  ir::Kernel& kernel_;
  Block& block_;
  std::size_t maker_;
  VariableId list_;
  std::size_t filler_;
};

void change_maps(Draft& draft, Block& block, bool (Map::*change)()) {
  for (std::size_t at = 0; at < block.size();) {
    if (std::optional<Map> map = Map::at(draft, block, at); map && std::invoke(change, *map)) continue;
    ir::for_each_block(block[at++], [&](Block& inner) { change_maps(draft, inner, change); });
  }
}

}  // namespace

void fuse_maps(Draft& draft, Block& iteration) {
  change_maps(draft, iteration, &Map::fuse_with_reader);
  change_maps(draft, iteration, &Map::fill_in_place);
}

}  // namespace percuda::parallel
