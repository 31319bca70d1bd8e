#include "src/specialise/statements.hpp"

#include <algorithm>

#include "src/ir/make.hpp"
#include "src/specialise/typing.hpp"
#include "src/support/deadline.hpp"
#include "src/support/format.hpp"
#include "src/support/overloaded.hpp"
#include "src/support/restore.hpp"

namespace percuda::specialise {
namespace {

ir::LabelId typed_label(core::LabelId label) { return static_cast<ir::LabelId>(label); }

}  // namespace

StatementTyping::StatementTyping(Typing& all)
    : source_(all.source),
      writer_(all.writer),
      arithmetic_(all.arithmetic),
      variables_(all.variables),
      loops_(all.loops),
      messages_(all.messages),
      blocks_(all.blocks),
      subs_(all.subs),
      values_(all.values),
      coercions_(all.coercions),
      elements_(all.elements),
      edits_(all.edits) {}

// An error ends only the path that it is on, because it may come of a kind that has not finished growing.
ir::Block StatementTyping::block(const core::Block& block, std::optional<Meeting> then_to) {
  return writer_.capture([&] {
    try {
      for (const core::Stmt& stmt : block) {
        if (!variables_.is_reached()) return;
        writer_.set_origin(stmt.span);
        if (source_.is_plain()) coercions_.set_silence(stmt.silence);
        statement(stmt);
      }
      if (then_to) variables_.go_to(*then_to);
    } catch (const Error& error) {
      if (!error_) error_ = error.diagnostic();
      variables_.end_path();
    }
  });
}

void StatementTyping::statement(const core::Stmt& stmt) {
  Deadline::poll();
  if (const std::optional<core::Update> combined =
          source_.is_plain() ? std::nullopt : core::as_update(stmt)) {
    return elements_.update(*combined, stmt.span);
  }
  const Meeting head{&stmt, Side::Into};
  const Meeting end{&stmt, Side::Past};
  match(
      stmt.node,
      [&](const core::Assign& assign) {
        const core::Expr& given = *assign.value;
        const std::string& name = source_[assign.variable].name;
        Value value = given.as<core::NewArray>() && !source_.is_plain() ? elements_.new_array(given, name)
                                                                        : values_.value(given);
        value.kind.is_quotient &= assign.declares || name.empty();
        variables_.write(assign.variable, value, stmt.span);
      },
      [&](const core::Store& stored) { elements_.store(stored, stmt.span); },
      [&](const core::If& choice) { branch(stmt, choice); },
      [&](const core::Loop& loop) {
        const Restore deeper = arithmetic_.guards().inside_loop();
        variables_.go_to(head);
        variables_.continue_from(head);
        writer_.emit(ir::Loop{block(loop.body, head)});
      },
      [&](const core::Count& counted) { loops_.count(stmt, counted); },
      [&](const core::Region& region) {
        regions_[region.label] = &stmt;
        writer_.emit(ir::Region{typed_label(region.label), block(region.body, end)});
        variables_.continue_from(end);
      },
      [&](const core::Leave& leave) {
        variables_.go_to({regions_.at(leave.label), Side::Past});
        writer_.emit(ir::Leave{typed_label(leave.label)});
      },
      [&](const core::Die& dying) { messages_.die(dying, stmt.span); },
      [&](const core::Edit& change) { edits_.edit(change, stmt.span); },
      [&](const core::Call& called) { subs_.call(called, stmt.span); },
      [&](const core::Print& output) { messages_.print(output, stmt.span); },
      [&](const core::BlockCall& called) { blocks_.block_call(called, stmt.span); });
}

void StatementTyping::branch(const core::Stmt& stmt, const core::If& branch) {
  const Meeting end{&stmt, Side::Past};
  const ir::ExprPtr test = values_.condition(*branch.condition);
  if (const std::optional<bool> known = ir::constant_truth(*test)) {
    writer_.splice(block(*known ? branch.then : branch.otherwise, end));
  } else {
    const std::optional<Kinds> before = variables_.kinds();
    ir::Block then = block(branch.then, end);
    variables_.resume(before);
    writer_.emit(ir::If{test, std::move(then), block(branch.otherwise, end)});
  }
  variables_.continue_from(end);
}

}  // namespace percuda::specialise
