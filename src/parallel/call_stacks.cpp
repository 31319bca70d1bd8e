#include "src/parallel/call_stacks.hpp"

#include <algorithm>

#include "src/analysis/liveness.hpp"
#include "src/analysis/uses.hpp"
#include "src/parallel/shorthand.hpp"

namespace percuda::parallel {
namespace {

Block& region_in(Block& code, ir::LabelId label) {
  Block* found = nullptr;
  ir::for_each_stmt(code, [&](Stmt& stmt) {
    if (auto* region = stmt.as<ir::Region>(); region && region->label == label) found = &region->body;
  });
  if (!found) fail(Code::Internal, "a recursion has lost a part of its loop");
  return *found;
}

class StackWriter {
 public:
  StackWriter(Draft& draft, const CallStack& stack)
      : draft_(draft),
        kernel_(draft.kernel),
        stack_(stack),
        loop_(region_in(kernel_.body, stack.whole)),
        span_(loop_.front().span),
        height_(ir::add_variable(kernel_, "height", Primitive::I64)) {
    if (stack.frees_lists && draft.arena && ir::variables_set_in(loop_).contains(draft.arena->top))
      arena_ = draft.arena;
  }

  // False if a frame has a row of an array.
  bool write() {
    if (!std::ranges::all_of(stack_.frames, [&](const CallStack::Frame& frame) { return write(frame); }))
      return false;
    ir::rewrite_statements(kernel_.body, [&](Stmt stmt, Block& out) {
      if (stmt.as<ir::Region>() && stmt.as<ir::Region>()->label == stack_.whole)
        out.push_back(assign(height_, word(0), span_));
      out.push_back(std::move(stmt));
    });
    return true;
  }

 private:
  bool write(const CallStack::Frame& frame) {
    Block& saving = region_in(loop_, frame.saving);
    Block& restoring = region_in(loop_, frame.restoring);
    ir::VariableSet saved;
    std::ranges::set_intersection(ir::variables_set_in(saving),
                                  ir::Liveness(restoring).at_start_of(restoring),
                                  std::inserter(saved, saved.end()));
    const ExprPtr height = ir::read(kernel_, height_);
    Block popping{
        assign(height_, ir::with_range(minus(height, word(1)), {0, draft_.assumed.depth - 1}), span_)};
    if (arena_) {
      saved.insert(arena_->base);
      popping.push_back(assign(
          arena_->top, larger(ir::read(kernel_, arena_->base), ir::read(kernel_, arena_->floor)), span_));
    }
    saving.push_back(
        guess_that(is_less(height, word(draft_.assumed.depth)), Guess::RecursionIsShallow, span_));
    used_.clear();
    for (const VariableId variable : saved) {
      const ExprPtr value = ir::read(kernel_, variable);
      if (std::holds_alternative<ir::ArrayType>(value->type)) return false;
      popping.push_back(assign(variable, pushed(value, saving), span_));
    }
    saving.push_back(assign(height_, plus(height, word(1)), span_));
    if (arena_) saving.push_back(assign(arena_->base, ir::read(kernel_, arena_->top), span_));
    restoring.insert(restoring.begin(), popping.begin(), popping.end());
    return true;
  }

  // Gives what loads the value again.
  ExprPtr pushed(const ExprPtr& value, Block& saving) {
    if (value->type == ir::Type{ir::Handle::Boxed}) {
      const ExprPtr bits = pushed(ir::call(Intrinsic::UnboxSigned, {value}), saving);
      return ir::call(Intrinsic::Box, {bits, pushed(ir::call(Intrinsic::TagOf, {value}), saving)});
    }
    const Storage storage = storage_for(value->primitive());
    const auto [column, is_new] = columns_.try_emplace({storage, used_[storage]++});
    if (is_new) {
      column->second = draft_.add_private_array("@stack", storage, 1, 1);
      draft_.fixed_capacities[column->second] = draft_.assumed.depth;
    }
    const ExprPtr array = ir::whole_array(kernel_, column->second);
    const ExprPtr top = ir::with_range(ir::read(kernel_, height_), {0, draft_.assumed.depth - 1});
    saving.push_back({span_, ir::Store{array, top, ir::convert(ir::loaded_type(storage), value)}});
    return as_type(value->primitive(), ir::apply(Op::Load, {array, top}));
  }

  Draft& draft_;
  ir::Kernel& kernel_;
  const CallStack& stack_;
  Block& loop_;
  Span span_;
  VariableId height_;
  std::optional<Draft::ArenaMarks> arena_;  // If a return frees lists there.
  // The frames of all sites share these.
  std::map<std::pair<Storage, int>, ArrayId> columns_;
  std::map<Storage, int> used_;  // By the frame at hand.
};

}  // namespace

std::optional<Refusal> make_call_stacks(Draft& draft) {
  for (const CallStack& stack : draft.stacks) {
    if (!StackWriter(draft, stack).write())
      return Refusal{"it calls a sub that holds a row of an array while it calls itself"};
  }
  return std::nullopt;
}

}  // namespace percuda::parallel
