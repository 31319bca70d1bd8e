// Lists, and the steps from one item of a `map` or a `grep` to the next.

#include "runtime/perl/inplace/library.hpp"
#include "runtime/perl/inplace/prefetch.hpp"

namespace percuda::perl::inplace {
namespace {

// What SAVEVPTR puts on the save stack: the value, its address and a tag.
constexpr IV saved_pointer_size = 3;
// A summed map that has this many results has been going in perl, or has met a result that is no number.
constexpr IV results_before_folding = 1024;

// Perl's marks for a running map, from the top of the mark stack.
enum MapMark : std::int8_t { BelowResults = -3, NextResult, PresentItem, LastItem };

// For a map whose results go to `sum`, and of which perl has made the first few. If all are plain numbers, it
// leaves their sum as the only one.
void fold_results(pTHX_ CV* sum) {
  const IV first = PL_markstack_ptr[BelowResults] + 1;
  const IV end = PL_markstack_ptr[NextResult];
  const auto is_number = [](const SV* sv) {
    return (SvIOK(sv) || SvNOK(sv)) && !SvPOK(sv) && !SvMAGICAL(sv) && SvREFCNT(sv) == 1;
  };
  if (!std::all_of(PL_stack_base + first, PL_stack_base + end, is_number)) return;
  const SSize_t floor = std::exchange(PL_tmps_floor, PL_tmps_ix);
  PUSHMARK(PL_stack_sp);
  for (IV place = first; place < end; ++place) push(aTHX_ PL_stack_base[place]);
  OP call{};  // Not through call_sv, which may run a signal handler.
  OP* const op = std::exchange(PL_op, &call);
  CvXSUB(sum)(aTHX_ sum);
  PL_op = op;
  sv_setsv_flags(PL_stack_base[first], *PL_stack_sp--, SV_NOSTEAL);
  FREETMPS;
  PL_tmps_floor = floor;
  PL_markstack_ptr[NextResult] = first + 1;
}

class Lists : Step {
 public:
  explicit Lists(const Step& step) : Step(step) {}

  Next run() {
    switch (op->op_type) {
      case OP_PUSHMARK: stack.push({}); return op->op_next;
      case OP_LIST: return flatten();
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

  // Whether the end of the item's scope has nothing to undo but a match.
  bool is_item_scope_plain() const {
    if (!stack.state().scopes.empty()) return false;
    const Word start = trace.load(
        trace.element(read(PL_scopestack), trace.compute(Opcode::Subtract, read(PL_scopestack_ix), 1)));
    if (!trace.test(global(PL_savestack_ix), Condition::Equal,
                    trace.compute(Opcode::Add, start, saved_pointer_size))) {
      return false;
    }
    const Traced<PMOP**> saved(read(PL_savestack));
    return trace.test(trace.element(saved, start), Condition::Equal, read(PL_curpm));
  }

  Traced<SV*> item_at(const Word& position) const {
    return trace.load(trace.element(read(PL_stack_base), position));
  }

  // A map works on a copy of an item that is a constant of the program, as those of `1 .. 100` are.
  bool make_copy_topic(const Traced<SV*>& item) const {
    const Place<SV*> topic = scalar_of(PL_defgv);
    const Traced<SV*> old = trace.load(topic);
    const std::optional<Item> value = scalars.value_of(Item::sv(item));
    if (!value || trace.is(old, nullptr) || !scalars.release_or_free(old)) return false;
    trace.store(topic, scalars.new_sv(*value));
    return true;
  }

  bool make_topic(const Word& position) const { return alias(scalar_of(PL_defgv), item_at(position)); }

  // It leaves only what the result needs.
  bool free_temporaries_around(Item& result) const {
    if (stack.state().temporaries.empty() && !has_temporaries()) return true;
    return stack.detach(result, 0) && stack.end_statement(result) && free_real_temporaries();
  }

  // How far perl's stack reaches above the position.
  Word height_above(const Word& position) const {
    return trace.compute(Opcode::Subtract, Word(read(PL_stack_sp)),
                         Word(trace.advanced(read(PL_stack_base), position)));
  }

  // The new sum, for a first result that is a number of the map's own.
  std::optional<Item> added_to(const Traced<SV*>& first, const Item& term) const {
    const std::optional<Item> sum = term.is_number() ? scalars.value_of(Item::sv(first)) : std::nullopt;
    if (!sum || !sum->is_number() || !scalars.has_one_owner(first)) return std::nullopt;
    return add_as_sum_does(*this, *sum, term);
  }

  Word result_count() const {
    const auto marks = read(PL_markstack_ptr);
    return trace.compute(Opcode::Subtract, trace.load(trace.element(marks, NextResult)),
                         trace.compute(Opcode::Add, trace.load(trace.element(marks, BelowResults)), 1));
  }

  Next map_next() const {
    if (stack.frame() || stack.context_of(op) != G_LIST || stack.state().items.size() > 1 ||
        !is_item_scope_plain())
      return std::nullopt;
    CV* const summing = sum_around(*this, op);
    if (summing && trace.test(result_count(), Condition::Equal, results_before_folding))
      trace.call(fold_results, aTHX_ summing);
    const auto marks = read(PL_markstack_ptr);
    const auto mark = [&](MapMark which) { return trace.element(marks, which); };
    const Word next = trace.compute(Opcode::Add, trace.load(mark(PresentItem)), 1);
    const Word last = trace.load(mark(LastItem));
    const Word place = trace.load(mark(NextResult));
    const IV bytes = stack.state().items.empty() ? sizeof(SV*) : 0;
    if (!trace.test(next, Condition::LessOrEqual, last) || !trace.test(place, Condition::Less, next) ||
        !trace.test(height_above(last), Condition::Equal, bytes)) {
      return std::nullopt;
    }
    recording.prefetches().look_ahead(*this, read(PL_stack_base), next, last);
    Item& result = stack.top(1)[0];
    // The result may be a copy in `$_`, which is about to go.
    const bool is_copying = (unmark_temporary(item_at(next)) & SVs_PADTMP) != 0;
    if ((is_copying && !stack.detach(result, 0)) || !free_temporaries_around(result)) return std::nullopt;
    const std::optional<Item> value = scalars.value_of(result);
    if (!value) return std::nullopt;

    const bool is_second = summing && trace.test(result_count(), Condition::Equal, 1);
    const auto first =
        is_second ? std::optional(item_at(trace.compute(Opcode::Subtract, place, 1))) : std::nullopt;
    const std::optional<Item> sum = first ? added_to(*first, *value) : std::nullopt;
    if (!(is_copying ? make_copy_topic(item_at(next)) : make_topic(next))) return std::nullopt;
    if (sum) {
      scalars.overwrite(*first, *sum);
    } else {
      trace.store(trace.element(read(PL_stack_base), place), scalars.new_mortal(*value));
      trace.add(global(PL_tmps_floor), 1);
      trace.add(mark(NextResult), 1);
    }
    trace.store(mark(PresentItem), next);
    stack.pop(1);
    stack.end_statement();  // The result's own cannot fail to go.
    return cLOGOPx(op)->op_other;
  }

  // The marks are the next result and the present item. The last item is on top of perl's stack.
  Next grep_next() const {
    const std::optional<bool> is_kept = scalars.truth(stack.top(1)[0]);
    if (!is_kept || stack.state().items.size() > 1 || !is_item_scope_plain()) return std::nullopt;
    stack.replace(1, scalars.truth_value(*is_kept));
    if (!free_temporaries_around(stack.top(1)[0])) return std::nullopt;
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
    return cLOGOPx(op)->op_other;
  }
};

}  // namespace

Next do_lists(const Step& step) { return Lists(step).run(); }

}  // namespace percuda::perl::inplace
