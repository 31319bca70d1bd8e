// Going round loops: those that perl has entered, and those that are put off.

#include "runtime/perl/inplace/library.hpp"
#include "runtime/perl/inplace/prefetch.hpp"

namespace percuda::perl::inplace {
namespace {

class Iteration : Step {
 public:
  explicit Iteration(const Step& step) : Step(step) {}

  Next run() {
    switch (op->op_type) {
      case OP_ENTERITER: return begin_foreach();
      case OP_ITER: return next_item();
      case OP_UNSTACK: return end_iteration();
      case OP_NEXT:
      case OP_LAST: return jump();
      case OP_FLOP: return sum_over_range();
      case OP_MAPWHILE: return add_term();
      default: return std::nullopt;
    }
  }

  // `iterator` has the first position.
  Next begin_sum(std::size_t operands, Iterator iterator) const {
    OP* const map = op->op_next->op_next;
    const std::optional<std::span<Item>> list = sum_around(*this, map) ? stack.list() : std::nullopt;
    if (!list || list->size() != operands || !stack.list(1)) return std::nullopt;
    const Place<SV*> topic = scalar_of(PL_defgv);
    const auto saved = trace.load(topic);
    if (trace.is(saved, nullptr) ||
        !trace.test(iterator.position.word(), Condition::LessOrEqual, iterator.last.word())) {
      return std::nullopt;
    }
    const bool is_range = iterator.array.is_none();
    const auto first =
        is_range ? scalars.new_sv(iterator.position) : element(iterator, iterator.position.word());
    if (!is_range && !can_alias(first)) return std::nullopt;
    if (!is_range) scalars.retain(first);
    trace.store(topic, first);
    iterator.saved = Item::sv(saved);
    iterator.glob = Item::sv(Traced(PL_defgv));
    stack.pop(operands + 1);
    enter({.kind = Scope::Kind::Sum}, iterator);
    return cLOGOPx(map)->op_other;
  }

 private:
  using Context = Traced<PERL_CONTEXT*>;

  void enter(Scope frame, const Iterator& iterator) const {
    if (!iterator.array.is_none()) scalars.retain(Traced<SV*>(iterator.array.value));
    for (const Item* item :
         {&iterator.saved, &iterator.position, &iterator.last, &iterator.array, &iterator.glob}) {
      const bool is_fixed = item->value.is_constant() && item != &iterator.position;
      stack.push({item->kind, is_fixed ? item->value : trace.park(item->value)});
    }
    frame.entry = op;
    frame.own_items = Iterator::size;
    stack.enter(frame);
  }

  void move_to(const Scope& loop, const Word& position) const {
    trace.update(stack.state().items[loop.bottom() + 1].value, position);
  }

  static Iterator blank_iterator() {
    return {Item::none(), Item::integer(-1), Item::integer(0), Item::none(), Item::none()};
  }

  // The end is not the highest integer, so that a position can pass it.
  std::optional<Iterator> over_range(std::span<const Item> ends, IV lead) const {
    const std::optional<Word> first = scalars.integer(ends[0]);
    const std::optional<Word> last = first ? scalars.integer(ends[1]) : std::nullopt;
    const std::optional<Word> start =
        last ? trace.compute_exactly(Opcode::Subtract, *first, lead) : std::nullopt;
    if (!start || trace.test(*last, Condition::Equal, IV_MAX)) return std::nullopt;
    Iterator iterator = blank_iterator();
    iterator.position = Item::integer(*start);
    iterator.last = Item::integer(*last);
    return iterator;
  }

  Next begin_foreach() const {
    const std::optional<U8> context = stack.context_of(op);
    const bool is_plain = is_stacked() && !(op->op_private & OPpITER_REVERSED) &&
                          op->op_next->op_type == OP_ITER && is_simple(op->op_next);
    const std::optional<std::span<Item>> items = is_plain && context ? stack.list() : std::nullopt;
    if (!items) return std::nullopt;
    const bool is_lexical = op->op_targ != 0;
    const std::span<const Item> source = items->first(items->size() - (is_lexical ? 0 : 1));
    std::optional<Iterator> iterator = source.size() == 2 ? over_range(source, 1) : blank_iterator();
    if (!iterator || (!is_lexical && !in_glob(items->back(), &GP::gp_sv))) return std::nullopt;
    if (source.size() == 1) iterator->array = Item::sv(scalars.pointer(source[0]));
    if (!is_lexical) iterator->glob = Item::sv(scalars.pointer(items->back()));

    const Operand entry = is_lexical ? stack.pad_entry(op->op_targ) : Operand{};
    const auto old =
        trace.load(is_lexical ? scalars.entry(entry) : scalar_of(Traced<GV*>(iterator->glob.value)));
    const Place<U32> count = Trace::at(old, SvREFCNT(old));
    const bool is_new = is_lexical && (op->op_private & OPpLVAL_INTRO);
    if (!is_new || source.size() == 1 || !trace.test(count, Condition::Equal, 1)) {
      trace.add(count, 1);
      iterator->saved = Item::sv(old);
    }
    stack.pop(items->size() + 1);
    if (is_lexical) stack.load_from(entry);
    enter({.kind = Scope::Kind::Foreach, .variable = entry, .context = *context}, *iterator);
    return op->op_next;
  }

  // With one variable, and no `\my`.
  static bool is_simple(const OP* iter) {
    return !iter->op_targ && iter->op_next->op_type == OP_AND && !(iter->op_private & ~OPpITER_REVERSED);
  }

  // A number that something else refers to stays with that.
  bool count(const Place<SV*>& variable, const Word& number) const {
    const auto sv = trace.load(variable);
    if (trace.is(sv, nullptr)) return false;
    if (!scalars.release(sv)) return scalars.assign(sv, Item::integer(number));
    trace.store(variable, scalars.new_sv(Item::integer(number)));
    return true;
  }

  Traced<SV*> element(const Iterator& iterator, const Word& index) const {
    const Traced<AV*> array(iterator.array.value);
    return trace.load(trace.element(field(array, AvARRAY(array)), index));
  }

  bool take(const Scope& loop, const Iterator& iterator, const Word& last) const {
    const Word position = trace.compute(Opcode::Add, iterator.position.word(), 1);
    if (const Traced<AV*> array(iterator.array.value); !iterator.array.is_none()) {
      recording.prefetches().look_ahead(*this, field(array, AvARRAY(array)), position, last);
    }
    const Place<SV*> variable = stack.variable_of(loop);
    if (!(iterator.array.is_none() ? count(variable, position)
                                   : alias(variable, element(iterator, position))))
      return false;
    move_to(loop, position);
    return true;
  }

  // Whether there was another item.
  std::optional<bool> advance(const Scope& loop) const {
    const Iterator iterator = stack.state().iterator_of(loop);
    const std::optional<Word> last =
        iterator.array.is_none() ? iterator.last.word() : last_index(Traced<AV*>(iterator.array.value));
    if (!last) return std::nullopt;
    if (!trace.test(iterator.position.word(), Condition::Less, *last)) return false;
    return take(loop, iterator, *last) ? std::optional(true) : std::nullopt;
  }

  Place<SV*> variable_of(const Context& loop) const {
    if (!CxPADLOOP(loop)) return scalar_of(field(loop, loop->blk_loop.itervar_u.gv));
    const auto entry = field(loop, loop->blk_loop.itervar_u.svp);
    return Trace::at(entry, *entry.now());
  }

  std::optional<bool> count_on(const Context& loop) const {
    auto& range = loop->blk_loop.state_u.lazyiv;
    const Word number = field(loop, range.cur);
    if (!trace.test(number, Condition::LessOrEqual, field(loop, range.end))) return false;
    const std::optional<Word> next = trace.compute_exactly(Opcode::Add, number, 1);
    if (!next || !count(variable_of(loop), number)) return std::nullopt;
    trace.store(Trace::at(loop, range.cur), *next);
    return true;
  }

  std::optional<bool> walk_on(const Context& loop, IV& position, const Word& last,
                              const Traced<SV**>& first) const {
    const Word index = trace.compute(Opcode::Add, field(loop, position), 1);
    if (!trace.test(index, Condition::LessOrEqual, last)) return false;
    recording.prefetches().look_ahead(*this, first, index, last);
    if (!alias(variable_of(loop), trace.load(trace.element(first, index)))) return std::nullopt;
    trace.store(Trace::at(loop, position), index);
    return true;
  }

  std::optional<bool> advance(const Context& loop) const {
    auto& state = loop->blk_loop.state_u;
    if (trace.observe(Trace::at(loop, loop->cx_type), U8_MAX) & CXp_FOR_LVREF) return std::nullopt;
    if (CxTYPE(loop) == CXt_LOOP_LAZYIV) return count_on(loop);
    if (op->op_private & OPpITER_REVERSED) return std::nullopt;
    if (CxTYPE(loop) == CXt_LOOP_LIST)
      return walk_on(loop, state.stack.ix, field(loop, loop->blk_oldsp), read(PL_stack_base));
    if (CxTYPE(loop) != CXt_LOOP_ARY) return std::nullopt;
    const auto array = field(loop, state.ary.ary);
    const std::optional<Word> last = last_index(array);
    return last ? walk_on(loop, state.ary.ix, *last, field(array, AvARRAY(array))) : std::nullopt;
  }

  Next next_item() const {
    if (!is_simple(op)) return std::nullopt;
    const Scope* const loop = stack.frame();
    const std::optional<bool> goes_on = loop ? advance(*loop) : advance(current_context());
    return goes_on ? yield_truth(0, *goes_on) : std::nullopt;
  }

  Next end_iteration() const {
    State& state = stack.state();
    const Scope* const frame = stack.frame();
    state.items.resize(frame ? frame->height : 0);
    if (!stack.end_statement()) return std::nullopt;
    if (op->op_flags & OPf_SPECIAL) return frame || reset_stack() ? Next(op->op_next) : std::nullopt;
    if (frame) {
      const bool is_done = !has_signal() && stack.unwind(stack.depth_of(*frame) + 1);
      return is_done ? Next(op->op_next) : std::nullopt;
    }
    if ((state.is_reset && has_signal()) || !reset_stack()) return std::nullopt;
    const Context context = current_context();
    const bool has_nothing_saved =
        trace.test(global(PL_savestack_ix), Condition::Equal, field(context, context->blk_oldsaveix));
    return has_nothing_saved && stack.unwind(0) ? Next(op->op_next) : std::nullopt;
  }

  bool is_target(const Scope& scope) const {
    if (scope.kind != Scope::Kind::Loop && scope.kind != Scope::Kind::Foreach) return false;
    if (op->op_flags & OPf_SPECIAL) return true;
    const char* const label = scope.statement ? CopLABEL(scope.statement) : nullptr;
    return label && is_ascii(label) && std::string_view(label) == cPVOPx(op)->op_pv;
  }

  // `next` or `last`.
  Next jump() const {
    State& state = stack.state();
    if (is_stacked()) return std::nullopt;
    for (const Scope& scope : std::views::reverse(state.scopes)) {
      if (is_target(scope)) return jump_within(scope);
      const bool is_loop = scope.kind == Scope::Kind::Loop || scope.kind == Scope::Kind::Foreach;
      if (scope.kind == Scope::Kind::Call || (is_loop && !scope.statement)) return std::nullopt;
    }
    return op->op_type == OP_NEXT && (op->op_flags & OPf_SPECIAL) ? next_of_real_loop() : std::nullopt;
  }

  // The variables of the loop's own body last until its `continue` block is over.
  bool leave_inner_frames(std::size_t depth) const {
    const std::vector<Scope>& scopes = stack.state().scopes;
    return stack.unwind(std::find_if(scopes.begin() + depth, scopes.end(), std::mem_fn(&Scope::is_frame)) -
                        scopes.begin());
  }

  Next jump_within(const Scope& target) const {
    const Scope loop = target;
    const std::size_t depth = stack.depth_of(target);
    const bool is_last = op->op_type == OP_LAST;
    if (is_last ? !stack.unwind(depth) : !leave_inner_frames(depth + 1)) return std::nullopt;
    stack.state().items.resize(is_last ? loop.bottom() : loop.height);
    stack.state().statement = loop.statement;
    return is_last ? cLOOPx(loop.entry)->op_lastop->op_next : cLOOPx(loop.entry)->op_nextop;
  }

  Next next_of_real_loop() const {
    if (!stack.state().is_reset) return std::nullopt;
    const Context loop = current_context();
    const U32 type = trace.observe(Trace::at(loop, loop->cx_type), CXTYPEMASK);
    if (type < CXt_LOOP_ARY || type > CXt_LOOP_PLAIN) return std::nullopt;
    OP* const target = trace.observe(field(loop, loop->blk_loop.my_op))->op_nextop;
    if (!recording.admit(target) || !leave_inner_frames(0)) return std::nullopt;
    stack.state().items.clear();
    stack.state().statement = nullptr;
    trace.store(global(PL_curpm), field(loop, loop->blk_oldpm));
    trace.store(global(PL_curcop), field(loop, loop->blk_oldcop));
    return target;
  }

  Next sum_over_range() const {
    if (!op->op_next || op->op_next->op_type != OP_MAPSTART || stack.context_of(op) != G_LIST)
      return std::nullopt;
    const std::optional<Iterator> iterator = over_range(stack.top(2), 0);
    return iterator ? begin_sum(2, *iterator) : std::nullopt;
  }

  Next add_term() const {
    State& state = stack.state();
    if (state.scopes.empty() || state.scopes.back().kind != Scope::Kind::Sum) return std::nullopt;
    Scope& map = state.scopes.back();
    const std::optional<Item> term =
        state.items.size() == map.height + 1 ? term_of_sum(*this, state.items.back()) : std::nullopt;
    const bool is_first = Item::is_mark(state.items[map.bottom() - 1]);
    const std::optional<Item> sum =
        !term || is_first ? term : add_as_sum_does(*this, state.items[map.bottom() - 1], *term);
    if (!sum) return std::nullopt;
    if (!state.temporaries.empty()) state.items.back() = *term;
    if (!stack.end_statement()) return std::nullopt;

    const Iterator iterator = state.iterator_of(map);
    if (!trace.test(iterator.position.word(), Condition::Less, iterator.last.word())) {
      if (!stack.unwind(stack.depth_of(map))) return std::nullopt;
      stack.replace(is_first ? 0 : 1, *sum);
      return op->op_next;
    }
    if (!take(map, iterator, iterator.last.word())) return std::nullopt;
    stack.pop(1);
    if (is_first) {
      state.items.insert(state.items.begin() + map.bottom(), *sum);
      ++map.height;
    } else {
      state.items[map.bottom() - 1] = *sum;
    }
    return cLOGOPx(op)->op_other;
  }
};

}  // namespace

Next do_iteration(const Step& step) { return Iteration(step).run(); }

Next sum_over_array(const Step& step, std::size_t operands, const Traced<AV*>& array) {
  const std::optional<Word> last = step.last_index(array);
  if (!last) return std::nullopt;
  return Iteration(step).begin_sum(operands,
                                   {{}, Item::integer(0), Item::integer(*last), Item::sv(array), {}});
}

}  // namespace percuda::perl::inplace
