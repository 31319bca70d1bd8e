// Typing statements.

#include "src/ir/make.hpp"
#include "src/support/overloaded.hpp"
#include "src/typing/typer.hpp"

namespace percuda::typing {
namespace {

ir::LabelId typed_label(core::LabelId label) { return static_cast<ir::LabelId>(label); }

}  // namespace

// An error ends only the path that it is on, because it may come of a kind that has not finished growing.
ir::Block Typer::block(const core::Block& block, std::optional<Meeting> then_to) {
  return writer_.capture([&] {
    try {
      for (const core::Stmt& stmt : block) {
        if (!kinds_) return;
        writer_.set_origin(stmt.span);
        statement(stmt);
      }
      if (then_to) go_to(*then_to);
    } catch (const Error& error) {
      if (!error_) error_ = error.diagnostic();
      kinds_.reset();
      stand_ins_.clear();
      conditional_depth_ = 0;
    }
  });
}

void Typer::statement(const core::Stmt& stmt) {
  if (const std::optional<core::Update> combined = core::as_update(stmt)) return update(*combined, stmt.span);
  const Meeting head{&stmt, Side::Into};
  const Meeting end{&stmt, Side::Past};
  match(
      stmt.node,
      [&](const core::Assign& assign) {
        const core::Expr& given = *assign.value;
        write(assign.variable,
              given.as<core::NewArray>() ? new_array(given, source_[assign.variable].name) : value(given),
              stmt.span);
      },
      [&](const core::Store& stored) { store(stored, stmt.span); },
      [&](const core::If& choice) { branch(stmt, choice); },
      [&](const core::Loop& loop) {
        go_to(head);
        continue_from(head);
        writer_.emit(ir::Loop{block(loop.body, head)});
      },
      [&](const core::Count& counted) { count(stmt, counted); },
      [&](const core::Region& region) {
        regions_[region.label] = &stmt;
        writer_.emit(ir::Region{typed_label(region.label), block(region.body, end)});
        continue_from(end);
      },
      [&](const core::Leave& leave) {
        go_to({regions_.at(leave.label), Side::Past});
        writer_.emit(ir::Leave{typed_label(leave.label)});
      },
      [&](const core::Die& dying) { die(dying, stmt.span); });
}

void Typer::branch(const core::Stmt& stmt, const core::If& branch) {
  const Meeting end{&stmt, Side::Past};
  const ir::ExprPtr test = condition(*branch.condition);
  if (const std::optional<bool> known = ir::constant_truth(*test)) {
    writer_.splice(block(*known ? branch.then : branch.otherwise, end));
  } else {
    const std::optional<Kinds> before = kinds_;
    ir::Block then = block(branch.then, end);
    kinds_ = before;
    writer_.emit(ir::If{test, std::move(then), block(branch.otherwise, end)});
  }
  continue_from(end);
}

void Typer::count(const core::Stmt& stmt, const core::Count& count) {
  const Meeting head{&stmt, Side::Into};
  const Value one = arithmetic_.constant(Number::integer(1));
  const Value last = plain(Sort::Int, arithmetic_.to_signed(number(*count.last), stmt.span));
  const ir::ExprPtr begin = writer_.copy(arithmetic_.to_signed(number(*count.first), stmt.span));
  const ir::ExprPtr end =
      writer_.copy(arithmetic_.apply({core::Operator::Add}, {last, one}, false, count.last->span).value);

  go_to(head);
  continue_from(head);
  kinds_.value()[count.counter] = {Sort::Int};
  writer_.emit(ir::For{slot(count.counter, ir::Primitive::I64), begin, end, block(count.body, head)});
  continue_from(head);
}

void Typer::die(const core::Die& die, Span span) {
  ir::Check check{ir::boolean(false), std::make_shared<const ir::Fault>(ir::Fault{span, die.code, die.text})};
  for (const core::ExprPtr& part : die.values) check.values.push_back(number(*part).value);
  writer_.emit(std::move(check));
  kinds_.reset();
}

}  // namespace percuda::typing
