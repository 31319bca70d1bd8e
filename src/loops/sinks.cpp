#include "src/loops/sinks.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "src/core/fold.hpp"

namespace percuda::loops {
namespace {

class SinkFiller {
 public:
  SinkFiller(Draft& draft, const Lengths& lengths, const Variables& assigned)
      : draft_(draft), trip_(draft.loop.trip), lengths_(lengths), assigned_(assigned) {}

  void run() {
    fill(trip_, {});
    const Variables used = read_in(trip_);
    for (const Sink& sink : draft_.plan.sinks) {
      if (!used.contains(sink.list)) continue;
      throw StaysSerial{fmt::format("it looks at {} while it adds to it", draft_.names.of(sink.list))};
    }
  }

 private:
  // `made` are the arrays that are new each time that this block runs.
  void fill(Block& block, Variables made) {
    Block filled;
    for (std::size_t at = 0; at < block.size(); ++at) {
      Stmt& stmt = block[at];
      const Variables used_later =
          read_in(Block(block.begin() + static_cast<std::ptrdiff_t>(at) + 1, block.end()));
      Variables finished = made;
      std::erase_if(finished, [&](VariableId array) { return is_loop(stmt) || used_later.contains(array); });
      for (Block* inner : blocks_in(stmt)) fill(*inner, finished);
      if (const auto* assigned = stmt.as<core::Assign>(); assigned && lengths_.contains(assigned->variable)) {
        made.insert(assigned->variable);
      }
      append(filled, stored(stmt, finished, &block == &trip_));
    }
    block = std::move(filled);
  }

  Block stored(const Stmt& stmt, const Variables& finished, bool is_sure) {
    if (stmt.as<core::Assign>() && is_row(*stmt.as<core::Assign>()->value, lengths_))
      copied_.merge(read_in({stmt}));
    if (const auto* edit = stmt.as<core::Edit>()) {
      if (edit->how != core::Edit::How::Push) {
        throw StaysSerial{
            fmt::format("it moves or drops elements of {}", draft_.names.of_array(*edit->operands[0]))};
      }
      return into_sink(*edit->operands[0], edit->operands[1], nullptr, finished, stmt.span);
    }
    const auto* store = stmt.as<core::Store>();
    if (!store || !is_row(*store->value, lengths_)) return {stmt};
    const ExprPtr index = Invariants(trip_, {}).before_loop(store->element->operands[1]);
    if (!is_sure || !index || variable_of(*index) != draft_.loop.counter ||
        !is_integer(*draft_.loop.range.step, 1)) {
      throw StaysSerial{fmt::format("it puts a new array in {}", quoted(store->element->span, "an element"))};
    }
    return into_sink(*store->element->operands[0], store->value, draft_.loop.range.first, finished,
                     stmt.span);
  }

  Block into_sink(const Expr& list, const ExprPtr& value, const ExprPtr& place, const Variables& finished,
                  Span span) {
    const std::optional<VariableId> row = is_row(*value, lengths_) ? variable_of(*value) : std::nullopt;
    if (row && (!finished.contains(*row) || draft_.plan.scratch.contains(*row) || copied_.contains(*row))) {
      throw StaysSerial{
          fmt::format("it keeps a reference to {}, and goes on using that", draft_.names.of_array(*value))};
    }
    const Sink& sink = sink_for(list, row ? lengths_.at(*row) : nullptr, place);
    const ExprPtr slot = element(read(sink.buffer), read(sink.cursor));
    if (!row) return {{span, core::Store{slot, value}}, step_up(sink.cursor, span)};

    Block copying;
    const auto copy = [&](const ExprPtr& at) {
      return Stmt{span, core::Store{element(slot, at), element(value, at)}};
    };
    // With constant subscripts a short array can stay in registers.
    constexpr int most_unrolled = 16;
    const std::int64_t length = as_whole(core::constant_number(*sink.row_length)).value_or(most_unrolled + 1);
    for (int at = 0; length <= most_unrolled && at < length; ++at) copying.push_back(copy(integer(at)));
    if (length > most_unrolled) copying.push_back(draft_.for_each_index(sink.row_length, span, copy));
    copying.push_back(step_up(sink.cursor, span));
    return copying;
  }

  const Sink& sink_for(const Expr& list, const ExprPtr& row_length, const ExprPtr& place) {
    const std::optional<VariableId> variable = variable_of(list);
    if (!variable || assigned_.contains(*variable) || lengths_.contains(*variable)) {
      throw StaysSerial{
          fmt::format("it adds to {}, which is not one list for all trips", draft_.names.of_array(list))};
    }
    std::vector<Sink>& sinks = draft_.plan.sinks;
    const auto known = std::ranges::find(sinks, *variable, &Sink::list);
    if (known == sinks.end()) {
      const std::string name = draft_.names.kernel()[*variable].name;
      sinks.push_back({*variable, draft_.names.declare(name.empty() ? "@list" : name), draft_.names.declare(),
                       row_length, place});
      draft_.plan.from_zero.insert(sinks.back().cursor);
      return sinks.back();
    }
    const bool are_alike = row_length && known->row_length ? core::same(*row_length, *known->row_length)
                                                           : row_length == known->row_length;
    if (!are_alike || place || known->place) {
      throw StaysSerial{fmt::format("it adds things of different shapes to {}", draft_.names.of_array(list))};
    }
    return *known;
  }

  Draft& draft_;
  Block& trip_;
  const Lengths& lengths_;
  const Variables& assigned_;
  Variables copied_;  // The trip's arrays that have got a second name.
};

}  // namespace

bool is_row(const Expr& value, const Lengths& lengths) {
  const std::optional<VariableId> variable = variable_of(value);
  return variable && lengths.contains(*variable);
}

void fill_sinks(Draft& draft, const Lengths& lengths, const Variables& assigned) {
  SinkFiller(draft, lengths, assigned).run();
}

}  // namespace percuda::loops
