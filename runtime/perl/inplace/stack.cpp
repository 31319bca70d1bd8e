#include "runtime/perl/inplace/stack.hpp"

#include "runtime/perl/inplace/flush.hpp"

namespace percuda::perl::inplace {

Stack::Stack(const Interpreter& interpreter, Scalars& scalars, State snapshot)
    : Interpreter(interpreter), scalars_(scalars), state_(std::move(snapshot)) {
  for (Item& item : state_.items) item.value = trace.held_in(item.value.operand());
  for (Temporary& held : state_.temporaries) held.referent = trace.held_in(held.referent.operand());
}

std::span<Item> Stack::top(std::size_t count) {
  std::vector<Item>& items = state_.items;
  if (items.size() < count) {
    const auto real_top = read(PL_stack_sp);
    IV taken = 0;
    for (; items.size() < count; ++taken)
      items.insert(items.begin(), Item::sv(trace.load(trace.element(real_top, -taken))));
    trace.store(global(PL_stack_sp), trace.advanced(real_top, -taken));
  }
  return std::span(items).last(count);
}

std::optional<std::span<Item>> Stack::list(std::size_t depth) {
  std::vector<Item>& items = state_.items;
  if (static_cast<std::size_t>(std::ranges::count_if(items, Item::is_mark)) <= depth) {
    const auto marks = read(PL_markstack_ptr);
    const auto bottom = trace.advanced(read(PL_stack_base), field(marks, *marks.now()));
    const Word bytes = trace.compute(Opcode::Subtract, Word(read(PL_stack_sp)), Word(bottom));
    if (!trace.test(bytes, Condition::LessOrEqual, longest_list * sizeof(SV*))) return std::nullopt;
    top(items.size() + trace.observe(bytes) / sizeof(SV*));
    trace.store(global(PL_markstack_ptr), trace.advanced(marks, -1));
    items.insert(items.begin(), Item{});
  }
  auto end = items.rbegin();
  for (; depth > 0; --depth) end = std::find_if(end, items.rend(), Item::is_mark) + 1;
  return std::span(std::find_if(end, items.rend(), Item::is_mark).base(), end.base());
}

void Stack::replace(std::size_t count, Item item) {
  pop(count);
  push(std::move(item));
}

Traced<SV**> Stack::pad() {
  const Scope* inlined = call();
  return inlined ? Traced(inlined->pad) : Traced<SV**>(trace.pinned(pad_register));
}

Operand Stack::pad_entry(PADOFFSET index) {
  const Traced<SV**> entries = pad();
  return Trace::at(entries, entries.now()[index]).operand;
}

Item Stack::op_sv(SV* own, PADOFFSET index) {
  return {.kind = Item::Kind::Sv, .home = own ? Traced(own).operand() : pad_entry(index), .is_literal = true};
}

Scope* Stack::frame() {
  const auto found = std::find_if(state_.scopes.rbegin(), state_.scopes.rend(),
                                  [](const Scope& scope) { return scope.is_frame(); });
  return found == state_.scopes.rend() ? nullptr : &*found;
}

Scope* Stack::call() {
  const auto found = std::find_if(state_.scopes.rbegin(), state_.scopes.rend(),
                                  [](const Scope& scope) { return scope.kind == Scope::Kind::Call; });
  return found == state_.scopes.rend() ? nullptr : &*found;
}

std::span<Item> Stack::arguments() {
  const Scope& inlined = *call();
  return std::span(state_.items).first(inlined.height).last(inlined.own_items - 1 - inlined.shifted);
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

bool Stack::detach(Item& item, std::size_t frames) {
  const std::optional<Item> value = scalars_.value_of(consumed(item));
  if (!value) return false;
  const auto is_its_own = [&](const Temporary& held) {
    return held.referent.operand() == item.value.operand();
  };
  std::vector<Temporary>& temporaries = state_.temporaries;
  if (value->kind == Item::Kind::Sv) {
    item = adopt(Item::sv(scalars_.new_sv(*value)));
  } else if (value->kind != Item::Kind::Reference) {
    item = *value;
    return true;
  } else if (item.kind == Item::Kind::Sv || std::ranges::none_of(temporaries, is_its_own)) {
    item = hold(value->value);
  }
  Temporary& held = *std::ranges::find_if(temporaries, is_its_own);
  held.frames = std::min(held.frames, frames);
  return true;
}

Item Stack::consumed(const Item& item) const {
  const auto is_it = [&](const Value& value) { return value.operand() == item.value.operand(); };
  Item last = item;
  last.is_expiring = item.kind == Item::Kind::Sv &&
                     std::ranges::any_of(state_.temporaries, is_it, &Temporary::referent) &&
                     std::ranges::count_if(state_.items, is_it, &Item::value) == 1;
  return last;
}

void Stack::make_scalar(Item& item) {
  scalars_.store_at_home(item);
  if (item.kind != Item::Kind::Sv) item = adopt(Item::sv(scalars_.new_sv(item)));
}

Item Stack::hold(const Value& referent) {
  scalars_.retain(Traced<SV*>(referent));
  return adopt({Item::Kind::Reference, referent});
}

Item Stack::adopt(const Item& item) {
  state_.temporaries.push_back({trace.park(item.value), item.kind == Item::Kind::Reference, state_.frames()});
  return {item.kind, state_.temporaries.back().referent};
}

bool Stack::free_temporaries(std::size_t lowest, const Item& spared) {
  std::vector<Temporary>& temporaries = state_.temporaries;
  for (std::size_t index = temporaries.size(); index-- > 0;) {
    const Temporary& held = temporaries[index];
    if (held.frames < lowest || held.referent.operand() == spared.value.operand()) continue;
    if (!scalars_.release_or_free(Traced<SV*>(held.referent))) return false;
    temporaries.erase(temporaries.begin() + index);
  }
  return true;
}

void Stack::load_from(const Operand& entry) {
  for (Item& item : state_.items) {
    if (item.kind == Item::Kind::Sv && item.home == entry) item = Item::sv(scalars_.pointer(item));
  }
}

void Stack::enter(Scope frame) {
  for (Temporary& held : state_.temporaries) held.frames = std::min(held.frames, state_.frames());
  frame.statement = state_.statement;
  frame.height = state_.items.size();
  state_.scopes.push_back(frame);
}

Place<SV*> Stack::variable_of(const Scope& loop) {
  const Item glob = state_.iterator_of(loop).glob;
  return glob.is_none() ? scalars_.entry(loop.variable) : scalar_of(Traced<GV*>(glob.value));
}

bool Stack::end_variable(const Operand& entry) {
  const Traced<SV*> variable = trace.load(scalars_.entry(entry));
  if (SvTYPE(variable) <= SVt_PVMG) return scalars_.clear(variable);
  load_from(entry);
  return scalars_.clear_aggregate(scalars_.entry(entry));
}

bool Stack::end_innermost_scope() {
  const Scope& scope = state_.scopes.back();
  if (!scope.is_frame()) return end_variable(scope.variable);
  if (!scope.has_iterator()) return true;
  const Iterator iterator = state_.iterator_of(scope);
  const Place<SV*> variable = variable_of(scope);
  if (iterator.saved.is_none()) return scalars_.clear(trace.load(variable));
  const Traced<SV*> array(iterator.array.value);
  if (!iterator.array.is_none() && scalars_.has_one_owner(array)) return false;
  if (!scalars_.release_or_free(trace.load(variable))) return false;
  trace.store(variable, Traced<SV*>(iterator.saved.value));
  if (!iterator.array.is_none()) trace.add(Trace::at(array, SvREFCNT(array)), -1);
  return true;
}

bool Stack::unwind(std::size_t depth, std::size_t kept) {
  std::vector<Item>& items = state_.items;
  for (; state_.scopes.size() > depth; state_.scopes.pop_back()) {
    if (!end_innermost_scope()) return false;
    if (state_.scopes.back().is_frame())
      items.erase(items.begin() + state_.scopes.back().bottom(), items.end() - kept);
  }
  return true;
}

bool Stack::leave(const Scope& frame, std::size_t results, bool is_marked) {
  std::vector<Item>& items = state_.items;
  const Scope left = frame;
  // Perl copies what is returned from an inner block, which shows in how it names an undef.
  const Item nothing{&frame == this->frame() ? Item::Kind::Sv : Item::Kind::Immortal, Traced(&PL_sv_undef)};
  const std::size_t wanted =
      left.context == G_LIST ? results : std::min<std::size_t>(results, left.context == G_SCALAR);
  const std::size_t around =
      std::ranges::count_if(std::span(state_.scopes).first(depth_of(frame)), &Scope::is_frame);
  const auto is_detached = [&](Item& item) { return detach(item, around); };
  if (!std::ranges::all_of(std::span(items).last(wanted), is_detached)) return false;
  if (left.context != G_VOID) {
    // What is not wanted may go with the temporaries.
    std::ranges::fill(std::span(items).last(results).first(results - wanted), nothing);
    for (Temporary& held : state_.temporaries) {
      if (held.frames > around && std::exchange(held.was_argument, false)) held.frames = around;
    }
    if (!free_temporaries(around + 1)) return false;
  }
  if (!unwind(depth_of(frame), results + (is_marked ? 1 : 0))) return false;
  items.erase(items.begin() + left.bottom(), items.end() - wanted);
  if (left.context == G_SCALAR && wanted == 0) push(nothing);
  state_.statement = left.statement;
  return true;
}

void Stack::flush() {
  flush_state(*this, scalars_, state_);
  state_ = {};
}

}  // namespace percuda::perl::inplace
