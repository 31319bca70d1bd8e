#include "runtime/perl/inplace/step.hpp"

#include "runtime/perl/inplace/garbage.hpp"

namespace percuda::perl::inplace {

Next Step::yield(std::size_t operands, Item number) const {
  const bool is_for_variable = (PL_opargs[op->op_type] & OA_TARGLEX) && (op->op_private & OPpTARGET_MY);
  const bool is_for_left = operands == 2 && is_stacked();
  if (is_for_left || is_for_variable) {
    const Item target = is_for_left ? stack.top(2)[0] : stack.pad_sv(op->op_targ);
    if (target.kind != Item::Kind::Sv || !scalars.assign(scalars.pointer(target), number))
      return std::nullopt;
    number = target;
  } else if (op->op_targ) {
    number.home = stack.pad_entry(op->op_targ);
  }
  stack.replace(operands, number);
  return op->op_next;
}

Next Step::yield_truth(std::size_t operands, bool truth) const {
  stack.replace(operands, scalars.truth_value(truth));
  return op->op_next;
}

Item Step::own_glob() const {
#ifdef USE_ITHREADS
  return stack.op_sv(nullptr, cPADOPx(op)->op_padix);
#else
  return stack.op_sv(cSVOPx(op)->op_sv, 0);
#endif
}

Traced<AV*> Step::real_arguments() const {
  const auto variables = trace.load(Trace::fixed(PL_defgv->sv_u.svu_gp));
  return field(variables, variables->gp_av);
}

bool Step::is_inlined_arguments(const Traced<AV*>& array) const {
  return stack.call() && trace.is(array, real_arguments());
}

// Passing `$#array` to a sub leaves magic that does nothing to the elements, and so does a weak reference.
bool Step::has_active_magic(const Traced<AV*>& array) const {
  const U32 found = scalars.flags(array, any_magic) & any_magic;
  if (found != SVs_RMG) return found != 0;
  const auto magic = trace.load(in_body(array, SvMAGIC(array)));
  const U32 type = trace.observe(Trace::at(magic, magic->mg_type), U8_MAX);
  return (type != PERL_MAGIC_arylen_p && type != PERL_MAGIC_backref) ||
         !trace.is(field(magic, magic->mg_moremagic), nullptr);
}

std::optional<Word> Step::last_index(const Traced<AV*>& array) const {
  if (has_active_magic(array)) return std::nullopt;
  return trace.load(in_body(array, AvFILLp(array)));
}

bool Step::can_change(const Traced<AV*>& array) const {
  constexpr U32 mask = SVTYPEMASK | SVf_READONLY | SVf_PROTECT | SVpav_REAL;
  return (scalars.flags(array, mask) & mask) == (static_cast<U32>(SVt_PVAV) | SVpav_REAL) &&
         !has_active_magic(array);
}

CV* Step::sub_named(const Item& item) const {
  if (item.kind != Item::Kind::Sv) {
    const auto code = scalars.referent(item, SVt_PVCV);
    return code ? reinterpret_cast<CV*>(trace.observe(*code)) : nullptr;
  }
  const Traced<SV*> sv = scalars.pointer(item);
  const U32 type = scalars.flags(sv, SVTYPEMASK) & SVTYPEMASK;
  if (type == SVt_PVCV) return reinterpret_cast<CV*>(trace.observe(sv));
  if (type != SVt_PVGV) {
    const std::optional<Item> value = scalars.value_of(Item::sv(sv));
    return value && value->kind == Item::Kind::Reference ? sub_named(*value) : nullptr;
  }
  const auto code = in_glob(Item::sv(sv), &GP::gp_cv);
  if (!code) return nullptr;
  const auto variables = field(sv, sv->sv_u.svu_gp);
  const bool is_cached_method = !trace.test(Trace::at(variables, variables->gp_cvgen), Condition::Equal, 0);
  return is_cached_method ? nullptr : trace.observe(*code);
}

bool Step::free_real_temporaries() const {
  if (!has_temporaries()) return true;
  if (trace.test(trace.ask(are_temporaries_inert, aTHX), Condition::Equal, 0)) return false;
  trace.call(Perl_free_tmps, aTHX);
  return true;
}

bool Step::reset_stack() const {
  State& state = stack.state();
  if (state.is_reset) return true;
  if (has_signal() || !free_real_temporaries()) return false;
  const auto context = current_context();
  trace.store(global(PL_stack_sp), trace.advanced(read(PL_stack_base), field(context, context->blk_oldsp)));
  state.is_reset = true;
  return true;
}

// A freed scalar has no count.
bool Step::can_alias(const Traced<SV*>& sv) const {
  if (trace.is(sv, nullptr) || trace.test(Trace::at(sv, SvREFCNT(sv)), Condition::Equal, 0)) return false;
  return !(unmark_temporary(sv) & SVs_PADTMP);
}

U32 Step::unmark_temporary(const Traced<SV*>& sv) const {
  const Place<U32> flags = Trace::at(sv, SvFLAGS(sv));
  const U32 found = trace.observe(flags, SVs_PADTMP | SVs_TEMP);
  if (found & SVs_TEMP) trace.store(flags, trace.compute(Opcode::And, trace.load(flags), ~U32{SVs_TEMP}));
  return found;
}

bool Step::alias(const Place<SV*>& variable, const Traced<SV*>& sv) const {
  const auto old = trace.load(variable);
  if (!can_alias(sv) || trace.is(old, nullptr) || !scalars.release(old)) return false;
  scalars.retain(sv);
  trace.store(variable, sv);
  return true;
}

bool Step::push_elements(const Traced<AV*>& array) const {
  const std::optional<Word> last = last_index(array);
  if (!last || !trace.test(*last, Condition::Less, Stack::longest_list)) return false;
  const IV count = trace.observe(*last) + 1;
  const auto first = field(array, AvARRAY(array));
  std::vector<Item> items;
  for (IV index = 0; index < count; ++index) {
    const auto element = trace.load(trace.element(first, index));
    if (trace.is(element, nullptr)) return false;
    items.push_back(Item::sv(element));
  }
  for (const Item& item : items) stack.push(item);
  return true;
}

}  // namespace percuda::perl::inplace
