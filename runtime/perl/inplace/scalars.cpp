#include "runtime/perl/inplace/scalars.hpp"

#include "runtime/perl/inplace/garbage.hpp"

namespace percuda::perl::inplace {
namespace {

using Kind = Item::Kind;

constexpr U32 number_flags = SVf_IOK | SVf_NOK | SVf_IVisUV | SVf_ROK | SVs_GMG;
constexpr U32 value_flags = SVf_OK | SVf_IVisUV | SVf_UTF8;
constexpr U32 unwritable_flags = any_magic | SVf_READONLY | SVf_PROTECT | SVf_FAKE;
constexpr U32 target_flags = SVTYPEMASK | unwritable_flags | SVf_ROK | SVprv_WEAKREF | SVf_IsCOW | SVf_OOK;

svtype type_in(U32 flags) { return static_cast<svtype>(flags & SVTYPEMASK); }
bool is_weak(U32 flags) { return (flags & SVf_ROK) && (flags & SVprv_WEAKREF); }

constexpr I32 sharing = SV_COW_SHARED_HASH_KEYS | SV_COW_OTHER_PVS;

// It shares a long string, as perl's own assignment does, but takes none from a temporary.
void copy_sv(pTHX_ SV* target, SV* source) { sv_setsv_flags(target, source, SV_NOSTEAL | sharing); }

void move_sv(pTHX_ SV* target, SV* source) {
  SvTEMP_on(source);
  sv_setsv_flags(target, source, sharing);
  SvTEMP_off(source);
}

SV* new_by_move(pTHX_ SV* source) {
  SV* const copy = newSV_type(SVt_NULL);
  move_sv(aTHX_ copy, source);
  return copy;
}

SV* new_stale(pTHX_ IV type) {
  SV* const aggregate = type == SVt_PVAV ? as_sv(newAV()) : as_sv(newHV());
  SvFLAGS(aggregate) |= SVs_PADSTALE;
  return aggregate;
}

void set_reference(pTHX_ SV* target, SV* referent) { sv_setrv_inc(target, referent); }
void drop_shared_string(pTHX_ SV* sv) { sv_force_normal_flags(sv, SV_COW_DROP_PV); }

}  // namespace

SV* new_copy(pTHX_ SV* source) {
  SV* const copy = newSV_type(SVt_NULL);
  copy_sv(aTHX_ copy, source);
  return copy;
}

U32 Scalars::flags(const Value& sv, U32 mask) {
  return trace.observe(Trace::at(sv, SvFLAGS(Traced<SV*>(sv))), is_exact_ ? ~U32{0} : mask);
}

Place<SV*> Scalars::entry(const Operand& home) {
  const std::int64_t base = home.number == machine::no_register ? 0 : trace.pinned(home.number).bits();
  return {home, std::bit_cast<SV**>(base + home.value)};
}

Traced<SV*> Scalars::pointer(const Item& item) {
  if (item.kind == Kind::Sv && item.value) return Traced<SV*>(item.value);
  if (item.home.kind == Operand::Kind::Immediate) return std::bit_cast<SV*>(item.home.value);
  return trace.load(entry(item.home));
}

SV* Scalars::literal(const Item& item) {
  return item.home.kind == Operand::Kind::Immediate ? std::bit_cast<SV*>(item.home.value)
                                                    : *entry(item.home).address;
}

bool Scalars::is_immortal(const Item& item) const {
  return item.kind == Kind::Immortal ||
         (item.kind == Kind::Sv && item.value.is_constant() && SvIMMORTAL(Traced<SV*>(item.value).now()));
}

// An SV with nothing but a number has it in its head.
Place<IV> Scalars::integer_in(const Traced<SV*>& sv, U32 flags) {
  return type_in(flags) == SVt_IV ? Trace::at(sv, SvIVX(sv)) : in_body(sv, SvIVX(sv));
}

Place<NV> Scalars::real_in(const Traced<SV*>& sv, U32 flags) {
  return type_in(flags) == SVt_NV ? Trace::at(sv, SvNVX(sv)) : in_body(sv, SvNVX(sv));
}

std::optional<Item> Scalars::number_in(const Traced<SV*>& sv, U32 flags) {
  if ((flags & (SVf_ROK | SVs_GMG)) || !(flags & (SVf_IOK | SVf_NOK))) return std::nullopt;
  if (!(flags & SVf_IOK)) return Item::real(trace.load(real_in(sv, flags)));
  // With both, only a zero's sign can tell them apart.
  if ((flags & SVf_NOK) &&
      trace.test(trace.bits_of(trace.load(real_in(sv, flags))), Condition::Equal, IV_MIN)) {
    return std::nullopt;
  }
  return Item{flags & SVf_IVisUV ? Kind::Unsigned : Kind::Integer, trace.load(integer_in(sv, flags))};
}

std::optional<Item> Scalars::number(const Item& item) {
  if (item.kind == Kind::Integer || item.kind == Kind::Double) return Item{item.kind, item.value};
  if (item.kind == Kind::Unsigned) {
    return trace.test(item.word(), Condition::Less, 0) ? std::nullopt
                                                       : std::optional(Item::integer(item.word()));
  }
  if (is_immortal(item)) {
    SV* const sv = Traced<SV*>(item.value);
    return SvOK(sv) ? std::optional(Item::integer(SvIVX(sv))) : std::nullopt;
  }
  if (item.kind != Kind::Sv) return std::nullopt;
  const Traced<SV*> sv = pointer(item);
  const std::optional<Item> found = number_in(sv, flags(sv, number_flags));
  return found ? number(*found) : found;
}

Real Scalars::real_of(const Item& number) {
  return number.kind == Kind::Integer ? trace.to_real(number.word()) : Real(number.value);
}

std::optional<Real> Scalars::real(const Item& item) {
  const std::optional<Item> found = number(item);
  return found ? std::optional(real_of(*found)) : std::nullopt;
}

std::optional<Word> Scalars::integer(const Item& item) {
  const std::optional<Item> found = number(item);
  if (!found) return std::nullopt;
  if (found->kind == Kind::Integer) return found->word();
  const Word whole = trace.truncate(real_of(*found));
  return trace.test(whole, Condition::Equal, IV_MIN) ? std::nullopt : std::optional(whole);
}

std::optional<Word> Scalars::bits(const Item& item) {
  if (item.kind == Kind::Unsigned) return item.word();
  if (item.kind != Kind::Sv || is_immortal(item)) return integer(item);
  const Traced<SV*> sv = pointer(item);
  const std::optional<Item> found = number_in(sv, flags(sv, number_flags));
  return found ? bits(*found) : std::nullopt;
}

bool Scalars::is_overloaded(const Traced<SV*>& referent) {
  const auto stash = trace.load(in_body(referent, SvSTASH(referent)));
  return trace.observe(Trace::at(stash, SvFLAGS(stash)), SVf_AMAGIC) != 0;
}

std::optional<bool> Scalars::truth(const Item& item) {
  if (item.kind == Kind::Double) return !trace.test_real(Real(item.value), Condition::Equal, 0.0);
  if (item.is_number()) return !trace.test(item.word(), Condition::Equal, 0);
  if (is_immortal(item)) return item.value.bits() == Traced(&PL_sv_yes).bits();
  if (item.kind == Kind::Reference) return referent(item) ? std::optional(true) : std::nullopt;
  if (const std::optional<Item> value = value_of(item); !value || value->kind != Kind::Sv) {
    return value ? truth(*value) : std::nullopt;
  }
  const std::optional<Traced<SV*>> sv = string(item, true);
  if (!sv) return std::nullopt;
  const Word length = trace.load(in_body(*sv, SvCUR(*sv)));
  if (!trace.test(length, Condition::Equal, 1)) return !trace.test(length, Condition::Equal, 0);
  const auto text = field(*sv, SvPVX(*sv));
  return !trace.test(Trace::at(text, *text.now()), Condition::Equal, '0');
}

std::optional<bool> Scalars::is_defined(const Item& item) {
  if (is_immortal(item)) return item.value.bits() != Traced(&PL_sv_undef).bits();
  if (item.kind != Kind::Sv) return true;
  const Traced<SV*> sv = pointer(item);
  const U32 found = flags(sv, SVf_OK | SVs_GMG | SVTYPEMASK);
  if ((found & SVs_GMG) || type_in(found) > SVt_PVMG) return std::nullopt;
  return (found & SVf_OK) != 0;
}

std::optional<Traced<SV*>> Scalars::string(const Item& item, bool may_be_wide) {
  if (item.kind != Kind::Sv) return std::nullopt;
  const Traced<SV*> sv = pointer(item);
  const U32 mask = SVf_POK | SVf_ROK | SVs_GMG | (may_be_wide ? 0 : SVf_UTF8);
  return (flags(sv, mask) & mask) == SVf_POK ? std::optional(sv) : std::nullopt;
}

std::optional<Traced<SV*>> Scalars::referent(const Item& item, std::optional<svtype> type) {
  if (item.kind == Kind::Sv) {
    const Traced<SV*> sv = pointer(item);
    if ((flags(sv, SVf_ROK | SVs_GMG) & (SVf_ROK | SVs_GMG)) != SVf_ROK) return std::nullopt;
    return referent({Kind::Reference, field(sv, SvRV(sv))}, type);
  }
  if (item.kind != Kind::Reference) return std::nullopt;
  const Traced<SV*> target(item.value);
  const U32 found = flags(target, SVTYPEMASK | SVs_OBJECT);
  if ((type && type_in(found) != *type) || ((found & SVs_OBJECT) && is_overloaded(target)))
    return std::nullopt;
  return target;
}

std::optional<Item> Scalars::value_of(const Item& item) {
  if (is_immortal(item)) return Item{Kind::Immortal, item.value};
  if (item.kind != Kind::Sv) return Item{item.kind, item.value};
  const Traced<SV*> sv = pointer(item);
  const U32 found = flags(sv, SVf_OK | SVf_IVisUV | any_magic);
  if (found & any_magic) return std::nullopt;
  if (found & SVf_ROK) return Item{Kind::Reference, field(sv, SvRV(sv))};
  if (!(found & SVf_POK) && (found & (SVf_IOK | SVf_NOK))) return number_in(sv, found);
  if (type_in(is_exact_ ? found : flags(sv, SVTYPEMASK)) > SVt_PVMG) return std::nullopt;
  if (!(found & SVf_OK)) return Item{Kind::Immortal, Traced(&PL_sv_undef)};
  return Item{.kind = Kind::Sv, .value = sv, .is_expiring = item.is_expiring};
}

Traced<SV*> Scalars::new_sv(const Item& value) {
  switch (value.kind) {
    case Kind::Integer: return trace.call(Perl_newSViv, aTHX_ value.word());
    case Kind::Unsigned: return trace.call(Perl_newSVuv, aTHX_ Traced<UV>(value.value));
    case Kind::Double: return trace.call(Perl_newSVnv, aTHX_ Real(value.value));
    case Kind::Reference: return trace.call(Perl_newRV, aTHX_ Traced<SV*>(value.value));
    default: return trace.call(value.is_expiring ? new_by_move : new_copy, aTHX_ Traced<SV*>(value.value));
  }
}

Traced<SV*> Scalars::new_mortal(const Item& value) {
  return trace.call(Perl_sv_2mortal, aTHX_ new_sv(value));
}

bool Scalars::release(const Traced<SV*>& sv) {
  if (has_one_owner(sv)) return false;
  trace.add(Trace::at(sv, SvREFCNT(sv)), -1);
  return true;
}

bool Scalars::passes_as_inert(const Traced<SV*>& sv) {
  return !trace.test(trace.ask(is_inert, aTHX_ sv), Condition::Equal, 0);
}

bool Scalars::release_or_free(const Traced<SV*>& sv) {
  if (release(sv)) return true;
  if (!passes_as_inert(sv)) return false;
  trace.call(free_inert, aTHX_ sv);
  return true;
}

void Scalars::set_flags(const Traced<SV*>& sv, U32 flags, U32 off, U32 on) {
  const Place<U32> place = Trace::at(sv, SvFLAGS(sv));
  const Word old = is_exact_ ? Word(flags) : trace.load(place);
  const Word changed = trace.compute(Opcode::Or, trace.compute(Opcode::And, old, ~off), on);
  if (!is_exact_ || changed.now() != flags) trace.store(place, changed);
}

// From no type to one without a body, whose pointer to that leads back into the head. Gives the new flags.
U32 Scalars::upgrade(const Traced<SV*>& sv, U32 flags, svtype type) {
  const IV lead = type == SVt_NV ? offsetof(XPVNV, xnv_u) : offsetof(XPVIV, xiv_iv);
  trace.store(Trace::at(sv, SvANY(sv)),
              Traced<void*>(trace.compute(Opcode::Add, Word(sv), offsetof(SV, sv_u) - lead)));
  set_flags(sv, flags, 0, type);
  return flags | type;
}

// For a target that has room for the value, and nothing to let go of but a reference in its head.
bool Scalars::store_inline(const Traced<SV*>& target, U32 flags, const Item& value) {
  if (type_in(flags) == SVt_NULL && value.kind != Kind::Sv && value.kind != Kind::Immortal &&
      value.kind != Kind::Unsigned)
    flags = upgrade(target, flags, value.kind == Kind::Double ? SVt_NV : SVt_IV);
  const svtype type = type_in(flags);
  if ((flags & (SVf_IsCOW | SVf_OOK)) || ((flags & SVf_ROK) && type != SVt_IV)) return false;
  const bool fits = (value.kind == Kind::Integer && (type == SVt_IV || type >= SVt_PVIV)) ||
                    (value.kind == Kind::Double && (type == SVt_NV || type >= SVt_PVNV)) ||
                    (value.kind == Kind::Reference && type == SVt_IV);
  if (!fits) return false;
  if (flags & SVf_ROK) {
    const auto old = field(target, SvRV(target));
    trace.add(Trace::at(old, SvREFCNT(old)), -1);
  }
  if (value.kind == Kind::Integer) {
    trace.store(integer_in(target, flags), value.word());
    set_flags(target, flags, value_flags, SVf_IOK | SVp_IOK);
  } else if (value.kind == Kind::Reference) {
    const Traced<SV*> referent(value.value);
    retain(referent);
    trace.store(Trace::at(target, SvRV(target)), referent);
    set_flags(target, flags, value_flags, SVf_ROK);
  } else {
    trace.store(real_in(target, flags), Real(value.value));
    set_flags(target, flags, value_flags, SVf_NOK | SVp_NOK);
  }
  return true;
}

void Scalars::store_by_call(const Traced<SV*>& target, const Item& value) {
  switch (value.kind) {
    case Kind::Integer: return trace.call(Perl_sv_setiv, aTHX_ target, value.word());
    case Kind::Unsigned: return trace.call(Perl_sv_setuv, aTHX_ target, Traced<UV>(value.value));
    case Kind::Double: return trace.call(Perl_sv_setnv, aTHX_ target, Real(value.value));
    case Kind::Reference: return trace.call(set_reference, aTHX_ target, Traced<SV*>(value.value));
    default: return trace.call(value.is_expiring ? move_sv : copy_sv, aTHX_ target, Traced<SV*>(value.value));
  }
}

bool Scalars::assign(const Traced<SV*>& target, const Item& source, bool may_free) {
  std::optional<Item> value = value_of(source);
  if (!value) return false;
  if (value->kind == Kind::Unsigned && !trace.test(value->word(), Condition::Less, 0))
    value->kind = Kind::Integer;
  // Perl warns of an assignment to a temporary.
  const U32 found = flags(target, target_flags | SVs_TEMP);
  if ((found & (unwritable_flags | SVs_TEMP)) || type_in(found) > SVt_PVMG || is_weak(found)) return false;
  if (found & SVf_ROK) {
    const auto old = field(target, SvRV(target));
    if (has_one_owner(old)) {
      // Only here does perl free it at once, and not at the end of the statement.
      if (!may_free || source.kind != Kind::Reference || type_in(found) != SVt_IV || !passes_as_inert(old))
        return false;
      retain(Traced<SV*>(source.value));
      trace.store(Trace::at(target, SvRV(target)), Traced<SV*>(source.value));
      trace.call(free_inert, aTHX_ old);
      return true;
    }
  }
  if (!store_inline(target, found, *value)) store_by_call(target, *value);
  return true;
}

void Scalars::store_at_home(Item& item) {
  if (!item.is_number() || item.home.kind == Operand::Kind::None) return;
  if (item.is_literal || assign(pointer(item), item)) {
    item = {.kind = Kind::Sv, .home = item.home, .is_literal = item.is_literal};
  } else {
    item.home = {};
  }
}

bool Scalars::clear(const Traced<SV*>& variable) {
  if (!has_one_owner(variable)) return false;
  U32 found = flags(variable, target_flags | SVs_OBJECT);
  if ((found & (unwritable_flags | SVs_OBJECT | SVf_OOK)) || type_in(found) > SVt_PVMG || is_weak(found))
    return false;
  if (found & SVf_ROK) {
    if (!release_or_free(field(variable, SvRV(variable)))) return false;
    trace.store(Trace::at(variable, SvRV(variable)), nullptr);
  } else if (found & SVf_IsCOW) {
    trace.call(drop_shared_string, aTHX_ variable);
    found = flags(variable, value_flags);  // If this guard fails, doing it all again is harmless.
  }
  set_flags(variable, found, value_flags | SVs_PADTMP, SVs_PADSTALE);
  return true;
}

bool Scalars::clear_aggregate(const Place<SV*>& entry) {
  const Traced<SV*> variable = trace.load(entry);
  const U32 found = flags(variable, SVTYPEMASK | unwritable_flags | SVs_OBJECT);
  if (type_in(found) != SVt_PVAV && type_in(found) != SVt_PVHV) return false;
  if (release(variable)) {
    trace.store(entry, trace.call(new_stale, aTHX_ type_in(found)));
    return true;
  }
  if ((found & (unwritable_flags | SVs_OBJECT)) || !passes_as_inert(variable)) return false;
  trace.call(empty_inert, aTHX_ variable);
  const Place<U32> place = Trace::at(variable, SvFLAGS(variable));
  trace.store(place, trace.compute(Opcode::Or, trace.load(place), SVs_PADSTALE));
  return true;
}

}  // namespace percuda::perl::inplace
