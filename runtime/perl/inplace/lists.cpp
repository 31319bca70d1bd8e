// Lists, `push`, and the steps from one item of a `map` or a `grep` to the next.

#include "runtime/perl/inplace/library.hpp"
#include "runtime/perl/inplace/prefetch.hpp"

namespace percuda::perl::inplace {
namespace {

// What SAVEVPTR puts on the save stack: the value, its address and a tag.
constexpr IV saved_pointer_size = 3;

class Lists : Step {
 public:
  explicit Lists(const Step& step) : Step(step) {}

  Next run() {
    switch (op->op_type) {
      case OP_PUSHMARK: stack.push({}); return op->op_next;
      case OP_LIST: return flatten();
      case OP_PUSH: return push_one();
      case OP_MAPWHILE: return map_next();
      case OP_GREPWHILE: return grep_next();
      default: return std::nullopt;
    }
  }

 private:
  Next flatten() const {
    const std::optional<U8> context = stack.context_of(op);
    const std::optional<std::span<Item>> items = context ? stack.list() : std::nullopt;
    if (!items) return std::nullopt;
    if (context == G_LIST) {
      std::vector<Item>& all = stack.state().items;
      all.erase(all.end() - items->size() - 1);
    } else {
      stack.replace(items->size() + 1, items->empty() ? scalars.undefined() : items->back());
    }
    return op->op_next;
  }

  Next push_one() const {
    const bool is_void = (op->op_flags & OPf_WANT) == OPf_WANT_VOID && !(op->op_private & OPpTARGET_MY);
    const std::optional<std::span<Item>> items = is_void ? stack.list() : std::nullopt;
    if (!items || items->size() != 2) return std::nullopt;
    const Traced<AV*> array(scalars.pointer(items->front()));
    constexpr U32 mask = any_magic | SVf_READONLY | SVf_PROTECT | SVpav_REAL;
    if ((scalars.flags(array, mask) & mask) != SVpav_REAL) return std::nullopt;
    const std::optional<Item> value = scalars.value_of(items->back());
    if (!value) return std::nullopt;
    trace.call(Perl_av_push, aTHX_ array, scalars.new_sv(*value));
    stack.pop(3);
    return op->op_next;
  }

  // Whether the end of the item's scope has nothing to undo but a match.
  bool is_item_scope_plain() const {
    if (!stack.state().scopes.empty() || has_temporaries()) return false;
    const Word start = trace.load(
        trace.element(read(PL_scopestack), trace.compute(Opcode::Subtract, read(PL_scopestack_ix), 1)));
    if (!trace.test(global(PL_savestack_ix), Condition::Equal,
                    trace.compute(Opcode::Add, start, saved_pointer_size))) {
      return false;
    }
    const Traced<PMOP**> saved(read(PL_savestack));
    return trace.test(trace.element(saved, start), Condition::Equal, read(PL_curpm));
  }

  bool make_topic(const Word& position) const {
    return alias(scalar_of(PL_defgv), trace.load(trace.element(read(PL_stack_base), position)));
  }

  // How far perl's stack reaches above the position.
  Word height_above(const Word& position) const {
    return trace.compute(Opcode::Subtract, Word(read(PL_stack_sp)),
                         Word(trace.advanced(read(PL_stack_base), position)));
  }

  // The new sum, for a first result that is a number of the map's own.
  std::optional<Item> added_to(const Traced<SV*>& first, const Item& term) const {
    const std::optional<Item> sum = term.is_number() ? scalars.value_of(Item::sv(first)) : std::nullopt;
    if (!sum || !sum->is_number() || !trace.test(Trace::at(first, SvREFCNT(first)), Condition::Equal, 1))
      return std::nullopt;
    return add_as_sum_does(*this, *sum, term);
  }

  // The marks are where the map began, the next result, the present item and the last item.
  Next map_next() const {
    if (stack.frame() || stack.context_of(op) != G_LIST || stack.state().items.size() > 1 ||
        !is_item_scope_plain())
      return std::nullopt;
    const auto marks = read(PL_markstack_ptr);
    const auto mark = [&](IV depth) { return trace.element(marks, -depth); };
    const Word next = trace.compute(Opcode::Add, trace.load(mark(1)), 1);
    const Word last = trace.load(mark(0));
    const Word place = trace.load(mark(2));
    const IV bytes = stack.state().items.empty() ? sizeof(SV*) : 0;
    if (!trace.test(next, Condition::LessOrEqual, last) || !trace.test(place, Condition::Less, next) ||
        !trace.test(height_above(last), Condition::Equal, bytes)) {
      return std::nullopt;
    }
    recording.prefetches().look_ahead(*this, read(PL_stack_base), next, last);
    Item& result = stack.top(1)[0];
    const std::optional<Item> value = scalars.value_of(result);
    if (!value) return std::nullopt;
    result = *value;

    const Word first_place = trace.compute(Opcode::Add, trace.load(mark(3)), 1);
    const bool is_second = is_summed(*this, op) &&
                           trace.test(trace.compute(Opcode::Add, first_place, 1), Condition::Equal, place);
    const auto first =
        is_second ? std::optional(trace.load(trace.element(read(PL_stack_base), first_place))) : std::nullopt;
    const std::optional<Item> sum = first ? added_to(*first, *value) : std::nullopt;
    if (!make_topic(next)) return std::nullopt;
    if (sum) {
      scalars.overwrite(*first, *sum);
    } else {
      trace.store(trace.element(read(PL_stack_base), place), scalars.new_mortal(*value));
      trace.add(global(PL_tmps_floor), 1);
      trace.add(mark(2), 1);
    }
    trace.store(mark(1), next);
    stack.pop(1);
    stack.state().end_statement();
    return cLOGOPx(op)->op_other;
  }

  // The marks are the next result and the present item. The last item is on top of perl's stack.
  Next grep_next() const {
    const std::optional<bool> is_kept = scalars.truth(stack.top(1)[0]);
    if (!is_kept || stack.state().items.size() > 1 || !is_item_scope_plain()) return std::nullopt;
    const auto marks = read(PL_markstack_ptr);
    const Word present = trace.load(trace.element(marks, 0));
    const Word next = trace.compute(Opcode::Add, present, 1);
    if (trace.test(height_above(next), Condition::Less, 0) || !make_topic(next)) return std::nullopt;
    if (*is_kept) {
      const auto base = read(PL_stack_base);
      trace.store(trace.element(base, trace.load(trace.element(marks, -1))),
                  trace.load(trace.element(base, present)));
      trace.add(trace.element(marks, -1), 1);
    }
    trace.store(trace.element(marks, 0), next);
    stack.pop(1);
    stack.state().end_statement();
    return cLOGOPx(op)->op_other;
  }
};

}  // namespace

Next do_lists(const Step& step) { return Lists(step).run(); }

}  // namespace percuda::perl::inplace
