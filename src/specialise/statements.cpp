// Typing statements.

#include <algorithm>

#include "src/ir/make.hpp"
#include "src/specialise/typer.hpp"
#include "src/support/deadline.hpp"
#include "src/support/format.hpp"
#include "src/support/overloaded.hpp"
#include "src/support/restore.hpp"

namespace percuda::specialise {
namespace {

ir::LabelId typed_label(core::LabelId label) { return static_cast<ir::LabelId>(label); }

// For each value that the format takes, whether that is as a string.
std::vector<bool> values_as_text(const Format& format) {
  std::vector<bool> are_text;
  for (const auto& part : format.parts) {
    const auto* conversion = std::get_if<Conversion>(&part);
    if (!conversion) continue;
    if (conversion->width.from_value) are_text.push_back(false);
    if (conversion->precision && conversion->precision->from_value) are_text.push_back(false);
    are_text.push_back(conversion->letter == 's');
  }
  return are_text;
}

}  // namespace

// An error ends only the path that it is on, because it may come of a kind that has not finished growing.
ir::Block Typer::block(const core::Block& block, std::optional<Meeting> then_to) {
  return writer_.capture([&] {
    try {
      for (const core::Stmt& stmt : block) {
        if (!kinds_) return;
        writer_.set_origin(stmt.span);
        if (source_.is_plain()) silence_ = stmt.silence;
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
  Deadline::poll();
  if (const std::optional<core::Update> combined =
          source_.is_plain() ? std::nullopt : core::as_update(stmt)) {
    return update(*combined, stmt.span);
  }
  const Meeting head{&stmt, Side::Into};
  const Meeting end{&stmt, Side::Past};
  match(
      stmt.node,
      [&](const core::Assign& assign) {
        const core::Expr& given = *assign.value;
        write(assign.variable,
              given.as<core::NewArray>() && !source_.is_plain()
                  ? new_array(given, source_[assign.variable].name)
                  : value(given),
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
      [&](const core::Die& dying) { die(dying, stmt.span); },
      [&](const core::Edit& change) { edit(change, stmt.span); },
      [&](const core::Call& called) { call(called, stmt.span); },
      [&](const core::Print& output) { print(output, stmt.span); },
      [&](const core::BlockCall& called) { block_call(called, stmt.span); });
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
  const ir::ExprPtr last = arithmetic_.to_signed(number(*count.last), stmt.span);
  const ir::ExprPtr begin = writer_.copy(arithmetic_.to_signed(number(*count.first), stmt.span));
  const ir::ExprPtr end = writer_.copy(arithmetic_.past(last, count.last->span));

  go_to(head);
  continue_from(head);
  kinds_.value()[count.counter] = {Sort::Int};
  const ir::VariableId counter = slot(count.counter, ir::Primitive::I64);
  const Value over = count.over ? value(*count.over) : Value{};
  const Restore around(loops_through_, loops_through_);
  if (count.over && !source_.has_aliases) loops_through_.push_back(&stmt);
  std::set<ListId> resized_before = std::exchange(resized_, {});
  if (live_counts_.contains(&stmt)) {
    const auto done = static_cast<ir::LabelId>(UINT32_MAX / 2 + own_labels_++);
    ir::Block trip = writer_.capture([&] {
      const ir::ExprPtr size = length(container(*count.over, Sort::List));
      writer_.unless(ir::apply(ir::Op::Less, {ir::read(kernel_, counter), size}),
                     [&] { writer_.emit(ir::Leave{done}); });
      writer_.splice(block(count.body, head));
    });
    writer_.emit(ir::Region{
        done,
        {{stmt.span, ir::For{counter, begin, ir::integer(ir::Primitive::I64, INT64_MAX), std::move(trip)}}}});
  } else {
    writer_.emit(ir::For{counter, begin, end, block(count.body, head)});
  }
  if (std::ranges::any_of(over.kind.lists, [&](ListId list) { return resized_.contains(list); })) {
    has_grown_ |= live_counts_.insert(&stmt).second;
  }
  resized_.merge(resized_before);
  continue_from(head);
}

void Typer::die(const core::Die& die, Span span) {
  ir::Fault fault{span, die.code, die.text, die.help};
  fault.guess = die.guess;
  std::vector<ir::ExprPtr> values;
  for (const core::ExprPtr& part : die.values) {
    const Value given = existing(*part);
    if (given.kind.stands_for_integers)
      arithmetic_.guards().on_escape(given.kind, writer_.hold(strings_.box(given)), span);
    if (is_string(given.kind.sort)) fault.strings.push_back(values.size());
    values.push_back(is_string(given.kind.sort) ? strings_.as_text(given) : numeric(given, part->span).value);
  }
  writer_.emit(
      ir::Check{ir::boolean(false), std::make_shared<const ir::Fault>(std::move(fault)), std::move(values)});
  kinds_.reset();
}

// For a numeric conversion of `printf`, which shows the sign of a zero and every digit.
ir::ExprPtr Typer::to_format(const Value& given, Span span) {
  const bool has_text = is_string(given.kind.sort) || given.kind.may_be_text;
  const Value shown = has_text && silence_.of_text ? numeric(given, span) : given;
  if (shown.kind.sort == Sort::Whole) return boxed_number(shown);
  if (shown.kind.sort != Sort::Fraction || !arithmetic_.guards().are_on()) return strings_.box_as_text(shown);
  const Value held{shown.kind, writer_.hold(shown.value)};
  if (held.kind.stands_for_integers) arithmetic_.guards().on_sign(held.value, span);
  arithmetic_.guards().on_escape(held.kind, strings_.box(held), span);
  return strings_.box(held);
}

void Typer::print(const core::Print& print, Span span) {
  ir::Print typed{std::make_shared<const ir::Message>(ir::Message{span, print.channel, print.format})};
  const std::vector<bool> is_spelt = values_as_text(parse_printf(print.format, span));
  for (const core::ExprPtr& part : print.values) {
    const Value given = existing(*part);
    if (given.kind.sort > Sort::Text && given.kind.sort != Sort::Any) {
      not_supported(part->span, "printing a reference", "print its elements");
    }
    typed.values.push_back(is_spelt[typed.values.size()] ? strings_.box_to_print(given, part->span)
                                                         : to_format(given, part->span));
  }
  writer_.emit(std::move(typed));
}

}  // namespace percuda::specialise
