#include "src/parallel/lists/edits.hpp"

#include "src/parallel/items.hpp"
#include "src/parallel/list_uses.hpp"
#include "src/parallel/lists/classes.hpp"

namespace percuda::parallel {
namespace {

// Writes the code for one edit of a list.
class EditWriter {
 public:
  EditWriter(ir::Kernel& kernel, const ExprPtr& list, Holds holds, Span span)
      : kernel_(kernel),
        holds_(holds),
        span_(span),
        list_(held(list)),
        length_(held(ir::call(Intrinsic::Length, {list_}))) {}

  Block splice(const ir::Perform& perform) && {
    const auto given = static_cast<Holds>(perform.operands[5]->range.least);
    const ExprPtr source = held(perform.operands[3]);
    const ExprPtr added = held(ir::call(Intrinsic::Length, {source}));
    const auto copy = [&](const std::function<Stmt(const ExprPtr&, const ExprPtr&)>& put) {
      code_.push_back(count_up(kernel_, word(0), added, span_, [&](const ExprPtr& at) {
        Block code;
        ExprPtr item = hold(kernel_, item_in(source, at, given), code, span_);
        if (given != holds_)
          item = given == Holds::Lists ? boxed(item) : widened_item(item, holds_, code, span_);
        code.push_back(put(at, item));
        return code;
      }));
    };
    if (is_append(perform)) {
      copy([&](const ExprPtr&, const ExprPtr& item) { return act(Routine::Add, {item}); });
      return std::move(code_);
    }
    const ExprPtr offset = held(perform.operands[1]);
    if (replaces_all(perform)) {
      code_.push_back(act(Routine::Resize, {added}));
    } else {
      move_tail(held(plus(offset, perform.operands[2])), held(plus(offset, added)));
    }
    copy([&](const ExprPtr& at, const ExprPtr& item) { return act(Routine::Set, {plus(offset, at), item}); });
    return std::move(code_);
  }

  Block repeat(const ExprPtr& given) && {
    const ExprPtr count = held(larger(held(given), word(0)));
    code_.push_back(bail_out_unless(is_at_most(count, word(INT32_MAX)), span_));
    const ExprPtr total = held(ir::apply(Op::WrapMultiply, {length_, count}));
    code_.push_back(act(Routine::Resize, {total}));
    code_.push_back(count_up(kernel_, length_, total, span_,
                             [&](const ExprPtr& at) { return Block{move(minus(at, length_), at)}; }));
    return std::move(code_);
  }

  // Shell's sort needs no memory, and keeps neighbouring cells roughly in step.
  Block sort(bool downwards) && {
    code_.push_back(count_up(kernel_, word(0), length_, span_, [&](const ExprPtr& at) {
      const ExprPtr item = item_in(list_, at, holds_);
      return Block{
          bail_out_unless(holds_ == Holds::Integers ? negated(is_hole(item)) : is_equal(item, item), span_)};
    }));
    const ExprPtr gap = held(length_);
    const ExprPtr narrower = ir::apply(Op::Quotient, {times(gap, word(3)), word(10)});
    repeat_while(code_, is_less(word(1), gap), [&](Block& pass) {
      pass.push_back(assign(*variable_of(*gap), ir::apply(Op::BitOr, {narrower, word(1)}), span_));
      pass.push_back(count_up(kernel_, gap, length_, span_,
                              [&](const ExprPtr& at) { return insert(at, gap, downwards); }));
    });
    return std::move(code_);
  }

 private:
  ExprPtr held(const ExprPtr& value) {
    return value->as<ir::Constant>() ? value : hold(kernel_, value, code_, span_);
  }

  Stmt act(Routine routine, std::vector<ExprPtr> operands) const {
    operands.insert(operands.begin(), list_);
    return {span_, ir::Perform{routine, std::move(operands)}};
  }

  Stmt move(const ExprPtr& from, const ExprPtr& to) const {
    return act(Routine::Set, {to, item_in(list_, from, holds_)});
  }

  void move_tail(const ExprPtr& from, const ExprPtr& to) {
    const ExprPtr count = held(minus(length_, from));
    const Stmt resize = act(Routine::Resize, {plus(to, count)});
    const auto moving = [&](bool backwards) {
      return count_up(kernel_, word(0), count, span_, [&](const ExprPtr& at) {
        const ExprPtr step = backwards ? minus(minus(count, word(1)), at) : at;
        return Block{move(plus(from, step), plus(to, step))};
      });
    };
    code_.push_back({span_, ir::If{is_less(from, to), {resize, moving(true)}, {moving(false), resize}}});
  }

  void repeat_while(Block& code, const ExprPtr& condition, const std::function<void(Block&)>& write) {
    Block body;
    write(body);
    code.push_back(
        parallel::repeat_while(static_cast<ir::LabelId>(next_label_++), condition, std::move(body), span_));
  }

  Block insert(const ExprPtr& at, const ExprPtr& gap, bool downwards) {
    Block code;
    const ExprPtr item = hold(kernel_, item_in(list_, at, holds_), code, span_);
    const ExprPtr place = hold(kernel_, at, code, span_);
    const ExprPtr earlier = item_in(list_, minus(place, gap), holds_);
    repeat_while(code,
                 both(is_at_most(gap, place), downwards ? is_less(earlier, item) : is_less(item, earlier)),
                 [&](Block& step) {
                   step.push_back(move(minus(place, gap), place));
                   step.push_back(assign(*variable_of(*place), minus(place, gap), span_));
                 });
    code.push_back(act(Routine::Set, {place, item}));
    return code;
  }

  ir::Kernel& kernel_;
  Holds holds_;
  Span span_;
  std::uint32_t next_label_ = ir::first_free_label(kernel_.body);
  Block code_;
  ExprPtr list_;
  ExprPtr length_;
};

// Nothing if the statement stays as it is. `holds` is what its list is known to hold.
std::optional<Block> expanded(ir::Kernel& kernel, const Stmt& stmt, std::optional<Holds> holds) {
  const ir::Perform& perform = *stmt.as<ir::Perform>();
  const std::vector<ExprPtr>& operands = perform.operands;
  const auto writer = [&](Holds known) { return EditWriter(kernel, operands[0], known, stmt.span); };
  if (perform.routine == Routine::Splice) {
    const auto wanted = static_cast<Holds>(operands[4]->range.least);
    const auto given = static_cast<Holds>(operands[5]->range.least);
    const bool can_widen = wanted == Holds::Boxed || (wanted == Holds::Fractions && given == Holds::Integers);
    return wanted == given || can_widen ? std::optional(writer(wanted).splice(perform)) : std::nullopt;
  }
  if (perform.routine == Routine::Repeat && holds) return writer(*holds).repeat(operands[1]);
  if (perform.routine == Routine::Sort && holds && holds <= Holds::Fractions)
    return writer(*holds).sort(ir::constant_truth(*operands[1]).value());
  return std::nullopt;
}

// Each edit takes the labels that are free so far.
void expand_in(ir::Kernel& kernel, Block& block,
               const std::map<const ir::Expr*, std::optional<Holds>>& holds) {
  for (std::size_t at = block.size(); at-- > 0;) {
    ir::for_each_block(block[at], [&](Block& inner) { expand_in(kernel, inner, holds); });
    const auto* perform = block[at].as<ir::Perform>();
    const auto known =
        perform && !perform->operands.empty() ? holds.find(perform->operands[0].get()) : holds.end();
    const std::optional<Block> code =
        known == holds.end() ? std::nullopt : expanded(kernel, block[at], known->second);
    if (code)
      block.insert(block.erase(block.begin() + static_cast<std::ptrdiff_t>(at)), code->begin(), code->end());
  }
}

}  // namespace

void expand_edits(ir::Kernel& kernel) {
  std::map<const ir::Expr*, std::optional<Holds>> holds;
  ListClasses classes(kernel);
  ir::for_each_stmt(kernel.body, [&](const Stmt& stmt) {
    const auto* perform = stmt.as<ir::Perform>();
    if (!perform || perform->operands.empty() || !is_list_typed(*perform->operands[0])) return;
    const ListClass& list = classes[classes.of(*perform->operands[0])];
    holds[perform->operands[0].get()] = list.holds_several_kinds ? std::nullopt : list.holds;
  });
  expand_in(kernel, kernel.body, holds);
}

}  // namespace percuda::parallel
