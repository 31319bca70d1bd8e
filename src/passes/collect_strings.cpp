#include "src/passes/collect_strings.hpp"

#include <algorithm>

#include "src/analysis/liveness.hpp"
#include "src/ir/make.hpp"
#include "src/ir/walk.hpp"
#include "src/prelude/list.hpp"

namespace percuda::ir {
namespace {

constexpr std::int64_t bytes_before_first_collection = 1 << 21;

bool adds_to_pool(const Block& block) {
  bool found = false;
  for_each_stmt(block, [&](const Stmt& stmt) {
    const auto* perform = stmt.as<Perform>();
    found |= perform && (perform->routine == Routine::BuildText || perform->routine == Routine::CallHost);
  });
  return found;
}

bool builds_strings(const Kernel& function) { return adds_to_pool(function.body); }

class Safepoints {
 public:
  // The variables are added to `whole`, whose subs share them.
  Safepoints(Kernel& whole, const Kernel& function)
      : whole_(whole),
        function_(function),
        liveness_(function.body),
        do_subs_build_(std::ranges::any_of(whole.subs, builds_strings)),
        mark_(add_variable(whole, "", Primitive::I64)),
        allowed_(add_variable(whole, "", Primitive::I64)) {}

  Block run() {
    const Span span = function_.span;
    Block body{{span, Perform{Routine::TextsSince, {word(0)}, mark_}},
               {span, Assign{allowed_, word(bytes_before_first_collection)}}};
    append(body, visit(function_.body));
    return body;
  }

 private:
  static ExprPtr word(Int128 value) { return integer(Primitive::I64, value); }

  Block visit(const Block& block) {
    Block out;
    for (const Stmt& stmt : block) {
      out.push_back(with_blocks(stmt, [&](const Block& inner) {
        const bool is_due = (stmt.as<For>() || stmt.as<Loop>()) && adds_to_pool(inner);
        Block rewritten = is_due ? safepoint(liveness_.at_start_of(inner), stmt.span) : Block{};
        append(rewritten, visit(inner));
        return rewritten;
      }));
      if (stmt.as<Call>() && do_subs_build_) append(out, safepoint(liveness_.after(stmt), stmt.span));
    }
    return out;
  }

  bool may_hold_new_string(VariableId variable) const {
    const Type& type = whole_[variable].type;
    return (type == Type{Primitive::U64} || type == Type{Handle::Boxed}) &&
           std::ranges::count(function_.inputs, variable, &Input::variable) == 0;
  }

  Block safepoint(const VariableSet& live, Span span) {
    const VariableId list = add_variable(whole_, "", Handle::List);
    whole_[list].owns = true;
    const ExprPtr roots = read(whole_, list);
    Block saving;
    Block restoring;
    for (const VariableId variable : live) {
      if (!may_hold_new_string(variable)) continue;
      const ExprPtr value = read(whole_, variable);
      const ExprPtr index = word(std::ssize(saving));
      const ExprPtr saved = call(Intrinsic::BoxedAt, {roots, index});
      const bool is_boxed = value->type == Type{Handle::Boxed};
      const ExprPtr is_text =
          is_boxed
              ? apply(Op::Equal, {call(Intrinsic::TagOf, {value}), word(static_cast<pc::i64>(pc::Tag::Text))})
              : boolean(true);
      const ExprPtr root = is_boxed ? value : call(Intrinsic::BoxText, {value});
      saving.push_back({span, If{is_text, {{span, Perform{Routine::Overwrite, {roots, index, root}}}}}});
      restoring.push_back(
          {span,
           If{is_text, {{span, Assign{variable, is_boxed ? saved : call(Intrinsic::UnboxText, {saved})}}}}});
    }

    const auto pool =
        std::ranges::find(whole_.arrays, Array::Role::Text, &Array::role) - whole_.arrays.begin();
    const ExprPtr holds = word(static_cast<int>(pc::Holds::Boxed));
    Block collecting{
        {span, Perform{Routine::NewList, {holds, boolean(false), word(std::ssize(saving))}, list}}};
    append(collecting, std::move(saving));
    collecting.push_back(
        {span, Perform{Routine::CollectTexts,
                       {whole_array(whole_, static_cast<ArrayId>(pool)), read(whole_, mark_)},
                       allowed_}});
    append(collecting, std::move(restoring));
    collecting.push_back({span, Assign{list, call(Intrinsic::NoList)}});

    const VariableId made = add_variable(whole_, "", Primitive::I64);
    return {{span, Perform{Routine::TextsSince, {read(whole_, mark_)}, made}},
            {span, If{apply(Op::Less, {read(whole_, allowed_), read(whole_, made)}), std::move(collecting)}}};
  }

  Kernel& whole_;
  const Kernel& function_;
  const Liveness liveness_;
  bool do_subs_build_;
  VariableId mark_;
  VariableId allowed_;
};

}  // namespace

void collect_strings(Kernel& kernel) {
  kernel.builds_strings = builds_strings(kernel) || std::ranges::any_of(kernel.subs, builds_strings);
  if (!kernel.builds_strings) return;
  kernel.body = Safepoints(kernel, kernel).run();
  if (std::ranges::none_of(kernel.subs, builds_strings)) return;
  for (Kernel& sub : kernel.subs) sub.body = Safepoints(kernel, sub).run();
  for (Kernel& sub : kernel.subs) sub.variables = kernel.variables;
}

}  // namespace percuda::ir
