#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "src/core/fold.hpp"
#include "src/loops/draft.hpp"
#include "src/loops/sinks.hpp"

namespace percuda::loops {
namespace {

using How = core::Edit::How;

// A longer array would crowd a GPU thread's own memory.
constexpr double longest_local_array = 256;

bool edits(const Stmt& stmt, VariableId array) {
  return stmt.as<core::Edit>() && variable_of(*stmt.as<core::Edit>()->operands[0]) == array;
}

Stmt push(const ExprPtr& array, const ExprPtr& value, Span span) {
  return {span, core::Edit{How::Push, {array, value}}};
}

// `@v = ()`, or `@v = @other`.
bool empties(const core::Edit& edit) {
  const std::vector<ExprPtr>& parts = edit.operands;
  if (edit.how == How::Resize) return is_integer(*parts[1], 0);
  return replaces_all(edit) && !mentions(*parts[3], variables_in(*parts[0]));
}

class LengthFixer {
 public:
  explicit LengthFixer(Draft& draft) : draft_(draft), trip_(draft.loop.trip) {}

  Lengths run() && {
    find_scratch();
    appends_as_pushes();
    build_arrays(trip_);
    return std::move(lengths_);
  }

 private:
  StaysSerial unknown_length(VariableId array) const {
    return {
        fmt::format("the length of {} is not known before the loop", draft_.names.of_array(*read(array)))};
  }

  // An array from outside that each trip empties before it looks at it might as well be the trip's own.
  void find_scratch() {
    const Variables assigned = assigned_in(trip_);
    Block before;
    for (Stmt& stmt : std::exchange(trip_, {})) {
      const auto* edit = stmt.as<core::Edit>();
      const std::optional<VariableId> array =
          edit && empties(*edit) ? variable_of(*edit->operands[0]) : std::nullopt;
      if (!array || assigned.contains(*array) || read_in(before).contains(*array) ||
          std::ranges::any_of(before, [](const Stmt& one) { return one.template as<core::Leave>(); })) {
        before.push_back(std::move(stmt));
        continue;
      }
      before.push_back(assign(*array, core::make(stmt.span, core::NewArray{}), stmt.span));
      if (edit->how == How::Splice) {
        before.push_back({stmt.span, core::Edit{How::Append, {edit->operands[0], edit->operands[3]}}});
      }
      draft_.plan.scratch.insert(*array);
      draft_.plan.leaves_last_trip = true;
      draft_.traits.push_back(fmt::format("each trip has its own {}", draft_.names.of(*array)));
    }
    trip_ = std::move(before);
  }

  void appends_as_pushes() {
    rewrite_statements(trip_, [&](Stmt stmt, Block& out) {
      const auto* edit = stmt.as<core::Edit>();
      if (!edit || edit->how != How::Append) return out.push_back(std::move(stmt));
      const ExprPtr& source = edit->operands[1];
      out.push_back(draft_.for_each_index(
          core::make(source->span, Form::Length, {source}), stmt.span,
          [&](const ExprPtr& at) { return push(edit->operands[0], element(source, at), stmt.span); }));
    });
  }

  // `my @row; $row[$_] = ... for 0 .. $last` pushes.
  static void stores_as_pushes(Block& block, std::size_t made_at, VariableId array) {
    const auto user = std::find_if(block.begin() + static_cast<std::ptrdiff_t>(made_at), block.end(),
                                   [&](const Stmt& stmt) { return read_in({stmt}).contains(array); });
    auto* count = user == block.end() ? nullptr : std::get_if<core::Count>(&user->node);
    if (!count || !is_integer(*count->first, 0) || !labels_left_by(count->body).empty()) return;
    const Invariants by_counter(count->body, {});
    for (Stmt& stmt : count->body) {
      const auto* store = stmt.as<core::Store>();
      if (!store || variable_of(*store->element->operands[0]) != array) continue;
      const ExprPtr index = by_counter.before_loop(store->element->operands[1]);
      if (index && variable_of(*index) == count->counter) stmt = push(read(array), store->value, stmt.span);
      return;
    }
  }

  void build_arrays(Block& block) {
    for (std::size_t at = 0; at < block.size(); ++at) {
      for (Block* inner : blocks_in(block[at])) build_arrays(*inner);
      const auto* made = block[at].as<core::Assign>();
      if (made && made->value->as<core::NewArray>()) build(block, at);
    }
  }

  // The array's final length must be known before the loop, and nothing may look at it until it has that.
  void build(Block& block, std::size_t at) {
    const VariableId array = block[at].as<core::Assign>()->variable;
    const ExprPtr items = block[at].as<core::Assign>()->value;
    if (std::ranges::any_of(items->operands, [&](const ExprPtr& item) { return is_row(*item, lengths_); }))
      throw StaysSerial{"each trip makes an array of arrays"};
    const Span span = block[at].span;
    const std::int64_t repeat = items->as<core::NewArray>()->repeat;
    if (items->operands.empty()) stores_as_pushes(block, at, array);
    std::size_t end = block.size();
    while (end > at + 1 && !any_stmt({block[end - 1]}, [&](const Stmt& stmt) { return edits(stmt, array); }))
      --end;
    ExprPtr length = integer(Int128{repeat} * std::ssize(items->operands));
    if (end == at + 1 && core::constant_number(*length)->as_double() <= longest_local_array) {
      const auto stores = [&](const Stmt& stmt) {
        return stmt.as<core::Store>() && variable_of(*stmt.as<core::Store>()->element->operands[0]) == array;
      };
      if (items->operands.empty() && any_stmt(block, stores)) throw unknown_length(array);
      return note_length(array, length);
    }

    Block steps;
    for (const ExprPtr& item : items->operands) steps.push_back(push(read(array), item, span));
    if (repeat != 1) steps.push_back({span, core::Edit{How::Repeat, {read(array), integer(repeat)}}});
    const auto first = block.begin() + static_cast<std::ptrdiff_t>(at);
    steps.insert(steps.end(), first + 1, block.begin() + static_cast<std::ptrdiff_t>(end));
    const VariableId cursor = draft_.names.declare();
    Block built = write_steps(array, cursor, std::move(steps), length);
    built.insert(built.begin(),
                 {assign(array, storage_for(length, span), span), assign(cursor, integer(0), span)});
    block.insert(block.erase(first, block.begin() + static_cast<std::ptrdiff_t>(end)), built.begin(),
                 built.end());
    note_length(array, length);
  }

  Block write_steps(VariableId array, VariableId cursor, Block steps, ExprPtr& length) {
    const Invariants invariants = draft_.invariants();
    const AmountOf pushes = [&](const Stmt& stmt) -> std::optional<ExprPtr> {
      if (!edits(stmt, array)) return std::nullopt;
      return stmt.as<core::Edit>()->how == How::Push ? integer(1) : nullptr;
    };
    Block written;
    length = integer(0);
    for (Stmt& stmt : steps) {
      const Span span = stmt.span;
      if (edits(stmt, array) && stmt.as<core::Edit>()->how == How::Repeat) {
        const ExprPtr copies = invariants.before_loop(stmt.as<core::Edit>()->operands[1]);
        if (!copies) throw unknown_length(array);
        const ExprPtr period =
            std::exchange(length, times(length, apply(Operator::Max, {integer(0), copies})));
        if (!core::constant_number(*length))
          written.push_back(when(apply(Operator::Not, {length}), {give_up(span)}, span));
        written.push_back(
            draft_.for_each_index(apply(Operator::Subtract, {length, period}), span, [&](const ExprPtr& at) {
              return Stmt{span,
                          core::Store{element(read(array), plus(at, period)), element(read(array), at)}};
            }));
        written.push_back(assign(cursor, length, span));
        continue;
      }
      Block step{std::move(stmt)};
      const ExprPtr added = total_of(step, invariants, pushes);
      if (!added) throw unknown_length(array);
      length = plus(length, added);
      const VariableId mark = draft_.names.declare();
      rewrite_statements(step, [&](Stmt inner, Block& out) {
        if (!edits(inner, array)) return out.push_back(std::move(inner));
        if (is_row(*inner.as<core::Edit>()->operands[1], lengths_))
          throw StaysSerial{"each trip makes an array of arrays"};
        out.push_back({inner.span,
                       core::Store{element(read(mark), read(cursor)), inner.as<core::Edit>()->operands[1]}});
        out.push_back(step_up(cursor, inner.span));
      });
      if (read_in(step).contains(array) || assigned_in(step).contains(array)) throw unknown_length(array);
      rename(step, {{mark, array}});
      append(written, std::move(step));
    }
    return written;
  }

  ExprPtr storage_for(const ExprPtr& length, Span span) {
    const Scalar known = core::constant_number(*length);
    if (known && known->as_double() <= longest_local_array) {
      return core::make(span, core::NewArray{static_cast<std::int64_t>(known->as_double())}, {integer(0)});
    }
    draft_.plan.workspaces.push_back({draft_.names.declare("@rows"), length});
    return core::make(span, Form::ArrayIn,
                      {element(read(draft_.plan.workspaces.back().rows), draft_.trip_number())});
  }

  void note_length(VariableId array, const ExprPtr& length) {
    int assignments = 0;
    core::for_each_stmt(trip_, [&](const Stmt& stmt) {
      assignments += static_cast<int>(std::ranges::count(core::variables_set_by(stmt), array));
    });
    if (assignments > 1 && core::constant_number(*length) && !draft_.plan.scratch.contains(array)) return;
    if (assignments > 1)
      throw StaysSerial{fmt::format("{} is one array and then another", draft_.names.of_array(*read(array)))};
    lengths_[array] = length;
    replace_expressions(trip_, [&](const ExprPtr& node) {
      return node->is(Form::Length) && variable_of(*node->operands[0]) == array ? length : nullptr;
    });
  }

  Draft& draft_;
  Block& trip_;
  Lengths lengths_;
};

}  // namespace

void fix_lengths(Draft& draft) {
  const Variables assigned = assigned_in(draft.loop.trip);
  fill_sinks(draft, LengthFixer(draft).run(), assigned);
}

}  // namespace percuda::loops
