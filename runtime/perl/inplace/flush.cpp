#include "runtime/perl/inplace/flush.hpp"

#include "runtime/perl/inplace/compiler.hpp"
#include "runtime/perl/inplace/hooks.hpp"

namespace percuda::perl::inplace {
namespace {

void make_room(pTHX_ IV count) {
  dSP;
  EXTEND(SP, count);
  PUTBACK;
  for (IV mark = 0; mark < count; ++mark) PUSHMARK(SP);
  PL_markstack_ptr -= count;
}

void make_mortal(pTHX_ SV* sv, IV was_argument) {
  sv_2mortal(sv);
  if (was_argument) SvTEMP_off(sv);
}

void run_op(pTHX_ OP* op) {
  PL_op = op;
  PL_ppaddr[op->op_type](aTHX);
}

void enter_sub(pTHX_ OP* entry, CV* code, IV shifted) {
  *++PL_stack_sp = as_sv(code);
  run_op(aTHX_ entry);
  PL_stack_sp = PL_stack_base + CX_CUR()->blk_oldsp;
  for (; shifted > 0; --shifted) std::ignore = av_shift(GvAV(PL_defgv));
}

// The loop is entered with its variable as it was, and then brought up to date.
void enter_foreach(pTHX_ OP* entry, Progress* progress) {
  SV*& variable = progress->glob ? GvSV(progress->glob) : PAD_SVl(entry->op_targ);
  SV* const saved = progress->saved ? progress->saved : newSV_type(SVt_NULL);
  SV* const present = std::exchange(variable, saved);
  PUSHMARK(PL_stack_sp);
  push(aTHX_ progress->array ? progress->array : &PL_sv_zero);
  if (!progress->array) push(aTHX_ & PL_sv_zero);
  if (progress->glob) push(aTHX_ as_sv(progress->glob));
  run_op(aTHX_ entry);
  variable = present;
  if (!progress->saved) SvPADSTALE_off(present);
  --SvREFCNT(saved);
  auto& place = CX_CUR()->blk_loop.state_u;
  if (progress->array) {
    place.ary.ix = progress->position;
    --SvREFCNT(progress->array);
  } else {
    place.lazyiv = {progress->position + 1, progress->last};
  }
}

// The map is begun on the items that are left, the present one first.
void enter_map(pTHX_ OP* source, Progress* progress) {
  SV* const innermost = std::exchange(GvSV(PL_defgv), progress->saved);
  SV* const present = sv_2mortal(progress->hidden ? progress->hidden : innermost);
  PUSHMARK(PL_stack_sp);
  const IV below = PL_stack_sp - PL_stack_base;
  if (progress->array) {
    if (source->op_type == OP_RV2AV) push(aTHX_ progress->array);
    run_op(aTHX_ source);
    if (SvREFCNT(progress->array) > 1) {
      --SvREFCNT(progress->array);
    } else {
      sv_2mortal(newRV_noinc(progress->array));
    }
    SV** const first = PL_stack_base + below + 1;
    PL_stack_sp = std::move(first + progress->position, first + progress->last + 1, first) - 1;
  } else {
    push(aTHX_ present);
    for (IV number = progress->position; number < progress->last;) push(aTHX_ sv_2mortal(newSViv(++number)));
  }
  run_op(aTHX_ source->op_next);
  if (progress->hidden) GvSV(PL_defgv) = innermost;
}

class Flush : Interpreter {
 public:
  Flush(const Interpreter& interpreter, Scalars& scalars, State& state)
      : Interpreter(interpreter), scalars_(scalars), state_(state) {}

  void run() {
    for (Item& item : state_.items) scalars_.store_at_home(item);
    const std::span<const Item> items = state_.items;
    std::size_t done = 0;
    std::size_t frames = 0;
    bool has_called = false;
    if (!items.empty()) reserve();
    for (const Scope& scope : state_.scopes) {
      if (!scope.is_frame()) {
        introduce(scope.variable);
        continue;
      }
      push_really(items.first(scope.has_iterator() ? scope.bottom() : scope.height).subspan(done));
      done = scope.height;
      make_temporaries([&](std::size_t around) { return around == frames; });
      ++frames;
      set_statement(scope.statement);
      enter(scope);
      has_called = has_called || scope.kind == Scope::Kind::Call;
    }
    push_really(items.subspan(done));
    make_temporaries([&](std::size_t around) { return around >= frames; });
    set_statement(state_.statement);
    if (has_called) trace.pin(pad_register, read(PL_curpad));
  }

 private:
  void reserve() {
    const IV count = state_.items.size() + 1;
    const auto has_room = [&](auto& top, auto& limit) {
      return trace.test(Word(trace.advanced(read(top), count)), Condition::Less, Word(read(limit)));
    };
    const bool has_marks = std::ranges::any_of(state_.items, Item::is_mark);
    if (!has_room(PL_stack_sp, PL_stack_max) ||
        (has_marks && !has_room(PL_markstack_ptr, PL_markstack_max))) {
      trace.call(make_room, aTHX_ count);
    }
  }

  Traced<SV*> sv_for(const Item& item) {
    return item.kind == Item::Kind::Sv ? scalars_.pointer(item) : scalars_.new_mortal(item);
  }

  void push_really(std::span<const Item> items) {
    if (items.empty()) return;
    const auto real_top = read(PL_stack_sp);
    IV pushed = 0;
    for (const Item& item : items) {
      if (!Item::is_mark(item)) {
        trace.store(trace.element(real_top, ++pushed), sv_for(item));
        continue;
      }
      const Word bytes = trace.compute(Opcode::Subtract, Word(real_top), Word(read(PL_stack_base)));
      const Word height = trace.compute(Opcode::ShiftRightSigned, bytes, std::countr_zero(sizeof(SV*)));
      const auto mark = trace.advanced(read(PL_markstack_ptr), 1);
      trace.store(Trace::at(mark, *mark.now()), trace.compute(Opcode::Add, height, pushed));
      trace.store(global(PL_markstack_ptr), mark);
    }
    if (pushed > 0) trace.store(global(PL_stack_sp), trace.advanced(real_top, pushed));
  }

  void set_statement(COP* statement) {
    if (statement) trace.store(global(PL_curcop), statement);
  }

  template <class Test>
  void make_temporaries(const Test& belongs_here) {
    for (const Temporary& held : state_.temporaries) {
      if (!belongs_here(held.frames)) continue;
      const Traced<SV*> sv(held.referent);
      trace.call(make_mortal, aTHX_ held.is_reference ? trace.call(Perl_newRV_noinc, aTHX_ sv) : sv,
                 held.was_argument ? 1 : 0);
    }
  }

  void introduce(const Operand& entry) {
    const Word pad = entry.number == machine::no_register ? Word(0) : Word(trace.pinned(pad_register));
    trace.call(Perl_save_clearsv, aTHX_ Traced<SV**>(trace.compute(Opcode::Add, pad, entry.value)));
  }

  Traced<SV*> hidden_item(const Scope& scope) const {
    for (const Scope& inner : std::span(&scope + 1, std::to_address(state_.scopes.cend()))) {
      if (inner.has_iterator() && Traced<GV*>(state_.iterator_of(inner).glob.value).now() == PL_defgv) {
        return Traced<SV*>(state_.iterator_of(inner).saved.value);
      }
    }
    return nullptr;
  }

  // A call takes too few arguments for these.
  Progress* progress_of(const Scope& scope) {
    Progress& progress = compiler_of(aTHX)->progress();
    const Iterator iterator = state_.iterator_of(scope);
    trace.store(Trace::fixed(progress.saved), Traced<SV*>(iterator.saved.value));
    trace.store(Trace::fixed(progress.position), iterator.position.word());
    trace.store(Trace::fixed(progress.last), iterator.last.word());
    trace.store(Trace::fixed(progress.array), Traced<SV*>(iterator.array.value));
    trace.store(Trace::fixed(progress.glob), Traced<GV*>(iterator.glob.value));
    trace.store(Trace::fixed(progress.hidden), hidden_item(scope));
    return &progress;
  }

  void enter(const Scope& frame) {
    switch (frame.kind) {
      case Scope::Kind::Call: return trace.call(enter_sub, aTHX_ frame.entry, frame.code, frame.shifted);
      case Scope::Kind::Foreach: return trace.call(enter_foreach, aTHX_ frame.entry, progress_of(frame));
      case Scope::Kind::Sum:
        trace.call(enter_map, aTHX_ frame.entry, progress_of(frame));
        return trace.call(make_room, aTHX_ state_.items.size() + 1);
      default: return trace.call(run_op, aTHX_ frame.entry);
    }
  }

  Scalars& scalars_;
  State& state_;
};

}  // namespace

void flush_state(const Interpreter& interpreter, Scalars& scalars, State& state) {
  Flush(interpreter, scalars, state).run();
}

}  // namespace percuda::perl::inplace
