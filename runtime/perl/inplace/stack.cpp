#include "runtime/perl/inplace/stack.hpp"

namespace percuda::perl::inplace {
namespace {

bool is_mark(const Item& item) { return item.kind == Item::Kind::Mark; }

void make_room(pTHX_ IV count) {
  dSP;
  EXTEND(SP, count);
  PUTBACK;
  for (IV mark = 0; mark < count; ++mark) PUSHMARK(SP);
  PL_markstack_ptr -= count;
}

void enter_block(pTHX_ OP* entry) {
  PL_op = entry;
  PL_ppaddr[OP_ENTER](aTHX);
}

void enter_sub(pTHX_ OP* entry, CV* code, IV shifted) {
  *++PL_stack_sp = as_sv(code);
  PL_op = entry;
  PL_ppaddr[OP_ENTERSUB](aTHX);
  PL_stack_sp = PL_stack_base + CX_CUR()->blk_oldsp;
  for (; shifted > 0; --shifted) av_shift(GvAV(PL_defgv));
}

}  // namespace

Stack::Stack(const Interpreter& interpreter, Scalars& scalars, State snapshot)
    : Interpreter(interpreter), scalars_(scalars), state_(std::move(snapshot)) {
  for (Item& item : state_.items) item.value = trace.held_in(item.value.operand());
}

std::span<Item> Stack::top(std::size_t count) {
  std::vector<Item>& items = state_.items;
  if (items.size() < count) {
    const auto real_top = read(PL_stack_sp);
    IV taken = 0;
    for (; items.size() < count; ++taken) items.insert(items.begin(), Item::sv(trace.load(trace.element(real_top, -taken))));
    trace.store(global(PL_stack_sp), trace.advanced(real_top, -taken));
  }
  return std::span(items).last(count);
}

std::optional<std::span<Item>> Stack::list(std::size_t depth) {
  std::vector<Item>& items = state_.items;
  if (static_cast<std::size_t>(std::ranges::count_if(items, is_mark)) <= depth) {
    const auto marks = read(PL_markstack_ptr);
    const auto bottom = trace.advanced(read(PL_stack_base), field(marks, *marks.now()));
    const Word bytes = trace.compute(Opcode::Subtract, Word(read(PL_stack_sp)), Word(bottom));
    if (!trace.test(bytes, Condition::LessOrEqual, longest_list * sizeof(SV*))) return std::nullopt;
    top(items.size() + trace.observe(bytes) / sizeof(SV*));
    trace.store(global(PL_markstack_ptr), trace.advanced(marks, -1));
    items.insert(items.begin(), Item{});
  }
  auto end = items.rbegin();
  for (; depth > 0; --depth) end = std::find_if(end, items.rend(), is_mark) + 1;
  return std::span(std::find_if(end, items.rend(), is_mark).base(), end.base());
}

void Stack::replace(std::size_t count, Item item) {
  pop(count);
  push(std::move(item));
}

Operand Stack::pad_entry(PADOFFSET index) {
  const Scope* inlined = call();
  const Traced<SV**> pad = inlined ? Traced(inlined->pad) : Traced<SV**>(trace.pinned(pad_register));
  return Trace::at(pad, pad.now()[index]).operand;
}

Item Stack::op_sv(SV* own, PADOFFSET index) {
  return {.kind = Item::Kind::Sv, .home = own ? Traced(own).operand() : pad_entry(index), .is_literal = true};
}

Scope* Stack::frame() {
  const auto found = std::find_if(state_.scopes.rbegin(), state_.scopes.rend(),
                                  [](const Scope& scope) { return scope.kind != Scope::Kind::Variable; });
  return found == state_.scopes.rend() ? nullptr : &*found;
}

Scope* Stack::call() {
  const auto found = std::find_if(state_.scopes.rbegin(), state_.scopes.rend(),
                                  [](const Scope& scope) { return scope.kind == Scope::Kind::Call; });
  return found == state_.scopes.rend() ? nullptr : &*found;
}

std::span<Item> Stack::arguments() {
  const Scope& inlined = *call();
  return std::span(state_.items).first(inlined.height).last(inlined.arguments - inlined.shifted);
}

std::optional<U8> Stack::context_of(const OP* op) {
  if (op->op_flags & OPf_WANT) return op->op_flags & OPf_WANT;
  if (const Scope* inlined = call()) return inlined->context;
  const auto stack = read(PL_curstackinfo);
  const Word index = field(stack, stack->si_cxsubix);
  if (trace.test(index, Condition::Less, 0)) return std::nullopt;
  const auto sub = context_at(stack, index);
  return trace.observe(Trace::at(sub, sub->blk_gimme), G_WANT);
}

bool Stack::detach(Item& item) {
  const std::optional<Item> value = scalars_.value_of(item);
  if (!value) return false;
  item = value->kind == Item::Kind::Sv ? Item::sv(scalars_.new_mortal(*value)) : *value;
  if (item.kind == Item::Kind::Sv) state_.is_settled = false;
  return true;
}

bool Stack::clear_variables(const Scope* frame) {
  std::vector<Scope>& scopes = state_.scopes;
  const std::size_t first = frame ? frame - scopes.data() : 0;
  for (std::size_t index = scopes.size(); index-- > first;) {
    if (scopes[index].kind != Scope::Kind::Variable) continue;
    if (!scalars_.clear(trace.load(scalars_.entry(scopes[index].variable)))) return false;
    scopes.erase(scopes.begin() + index);
  }
  return true;
}

bool Stack::leave(const Scope& frame, std::size_t first) {
  std::vector<Item>& items = state_.items;
  if (frame.context == G_VOID) first = items.size();
  if (frame.context == G_SCALAR && first < items.size()) first = items.size() - 1;
  const auto is_detached = [&](Item& item) { return detach(item); };
  if (!std::ranges::all_of(std::span(items).subspan(first), is_detached) || !clear_variables(&frame)) return false;

  if (frame.context == G_SCALAR && first == items.size()) push(scalars_.undefined());
  const std::size_t bottom = frame.kind == Scope::Kind::Call ? frame.height - frame.arguments - 1 : frame.height;
  items.erase(items.begin() + bottom, items.begin() + first);
  state_.statement = frame.statement;
  state_.scopes.resize(&frame - state_.scopes.data());
  return true;
}

void Stack::store_numbers_at_home() {
  for (Item& item : state_.items) {
    if (!item.is_number() || item.home.kind == Operand::Kind::None) continue;
    if (item.is_literal || scalars_.assign(scalars_.pointer(item), item)) {
      item = {.kind = Item::Kind::Sv, .home = item.home, .is_literal = item.is_literal};
    } else {
      item.home = {};
    }
  }
}

void Stack::reserve() {
  const IV count = state_.items.size() + 1;
  const auto has_room = [&](auto& top, auto& limit) {
    return trace.test(Word(trace.advanced(read(top), count)), Condition::Less, Word(read(limit)));
  };
  const bool has_marks = std::ranges::any_of(state_.items, is_mark);
  if (!has_room(PL_stack_sp, PL_stack_max) || (has_marks && !has_room(PL_markstack_ptr, PL_markstack_max))) {
    trace.call(make_room, aTHX_ count);
  }
}

Traced<SV*> Stack::sv_for(const Item& item) {
  return item.kind == Item::Kind::Sv ? scalars_.pointer(item) : scalars_.new_mortal(item);
}

void Stack::push_really(std::span<const Item> items) {
  if (items.empty()) return;
  const auto real_top = read(PL_stack_sp);
  IV pushed = 0;
  for (const Item& item : items) {
    if (!is_mark(item)) {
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

void Stack::set_statement(COP* statement) {
  if (statement) trace.store(global(PL_curcop), statement);
}

void Stack::flush() {
  store_numbers_at_home();
  if (!state_.items.empty()) reserve();

  const std::span<const Item> items = state_.items;
  std::size_t done = 0;
  for (const Scope& scope : state_.scopes) {
    if (scope.kind == Scope::Kind::Variable) {
      const bool is_fixed = scope.variable.number == machine::no_register;
      const Word pad = is_fixed ? Word(0) : Word(trace.pinned(pad_register));
      trace.call(Perl_save_clearsv, aTHX_ Traced<SV**>(trace.compute(Opcode::Add, pad, scope.variable.value)));
      continue;
    }
    push_really(items.first(scope.height).subspan(done));
    done = scope.height;
    set_statement(scope.statement);
    if (scope.kind == Scope::Kind::Block) {
      trace.call(enter_block, aTHX_ scope.entry);
    } else {
      trace.call(enter_sub, aTHX_ scope.entry, scope.code, scope.shifted);
    }
  }
  push_really(items.subspan(done));
  set_statement(state_.statement);
  if (call()) trace.pin(pad_register, read(PL_curpad));
  state_ = {};
}

}  // namespace percuda::perl::inplace
