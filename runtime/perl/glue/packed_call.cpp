#include "runtime/perl/glue/packed_call.hpp"

#include "runtime/perl/glue/array_object.hpp"
#include "runtime/perl/glue/restart.hpp"
#include "runtime/perl/glue/sv_list.hpp"
#include "runtime/perl/inplace/op_trees.hpp"
#include "runtime/perl/reader/reading.hpp"

namespace percuda::perl {
namespace {

// As against `$1` and its like, and an element that is yet to be made.
bool runs_code_when_read(SV* sv) {
  if (SvTYPE(sv) >= SVt_PVAV || !SvGMAGICAL(sv)) return false;
  for (const MAGIC* magic = SvMAGIC(sv); magic; magic = magic->mg_moremagic) {
    const char type = magic->mg_type;
    if (type == PERL_MAGIC_tiedscalar || type == PERL_MAGIC_tiedelem || type == PERL_MAGIC_uvar ||
        type == PERL_MAGIC_ext || type == PERL_MAGIC_shared_scalar) {
      return true;
    }
  }
  return false;
}

SV* without_magic(pTHX_ SV* sv) {
  if (SvTYPE(sv) == SVt_PVAV || SvTYPE(sv) == SVt_PVHV) return mortal_reference(aTHX_ sv);
  return SvGMAGICAL(sv) ? sv_mortalcopy(sv) : sv;
}

// Packed code takes some of them for those of List::Util or POSIX.
bool calls_pdl(pTHX_ const Binding& binding) {
  const auto is_of_pdl = [](const Binding::Helper& helper) {
    return helper.code && SvTYPE(helper.code.get()) == SVt_PVCV &&
           reader::name_of(reinterpret_cast<CV*>(helper.code.get())).package == "PDL";
  };
  return gv_stashpvs("PDL", 0) && std::ranges::any_of(binding.helpers, is_of_pdl);
}

bool has_helper_kept_in_perl(pTHX_ const Binding& binding) {
  return std::ranges::any_of(binding.helpers, [&](const Binding::Helper& helper) {
    return inplace::has_part_kept_in_perl(aTHX_ helper.root());
  });
}

SV* refusal_of(pTHX_ const Binding& binding, const char* construct) {
  return new_refusal(aTHX_ sv_2mortal(
      Perl_newSVpvf(aTHX_ "%s: error: not supported: %s\n", binding.place.c_str(), construct)));
}

// Its operators are PDL's own.
bool has_ndarray_as_value(pTHX_ const Binding& binding, Values values) {
  for (std::size_t index = 0; index < values.all.size(); ++index) {
    const DataUse use = use_of(binding, values, index);
    if (DataUse::here(use.seen) && !DataUse::here(use.opened) && is_ndarray(aTHX_ values.all[index]))
      return true;
  }
  return false;
}

SV* call_as_bound(pTHX_ SV* holder, KernelState& state, Action action, std::span<SV*> arguments) {
  const Binding& binding = state.binding;
  state.last_costs = {};
  if (PL_diehook && std::ranges::count(binding.variables, "$@", &Binding::Variable::name) > 0)
    return refusal_of(aTHX_ binding, "catching errors while $SIG{__DIE__} is set");
  if (!is_holder(holder) && calls_pdl(aTHX_ binding))
    return refusal_of(aTHX_ binding, "a function of PDL outside a marked sub");
  if (binding.is_plain && binding.facts->seeds_afresh && is_transaction(aTHX_ holder, state))
    return refusal_of(aTHX_ binding, "`srand` without a seed");
  if (!is_holder(holder) && has_helper_kept_in_perl(aTHX_ binding))
    return refusal_of(aTHX_ binding, "a sub under `no PerCUDA::Auto`");
  SvList list(aTHX_ arguments);
  for (const Binding::Variable& variable : binding.variables) list.append(aTHX_ variable.current(aTHX));
  const Values values{list.view(), arguments.size()};
  std::ranges::replace(values.all, static_cast<SV*>(nullptr), &PL_sv_undef);
  if (std::ranges::any_of(values.all, runs_code_when_read) && is_transaction(aTHX_ holder, state))
    return refusal_of(aTHX_ binding, "a tied or magical scalar, which perl reads anew at each use");
  for (SV*& value : values.all) value = without_magic(aTHX_ value);

  const bool has_ndarray = std::ranges::any_of(values.all, [&](SV* sv) { return is_ndarray(aTHX_ sv); });
  if (has_ndarray && !is_holder(holder)) return refusal_of(aTHX_ binding, "an ndarray outside a marked sub");
  if (has_ndarray && is_transaction(aTHX_ holder, state) && has_ndarray_as_value(aTHX_ binding, values))
    return refusal_of(aTHX_ binding, "an ndarray as one value");
  SV* const result = has_ndarray ? perform_in(aTHX_ "PDL", holder, action, values)
                                 : perform(aTHX_ holder, state, action, values);
  if (text_of_refusal(aTHX_ result)) return result;
  for (const Binding::Variable& variable : binding.variables) {
    if (variable.is_once_flag() && SvOK(variable.home.get())) SvPADSTALE_off(variable.home.get());
  }
  return result;
}

void restore_own_binding(pTHX_ void* holder) {
  KernelState& state = state_of(aTHX_ static_cast<SV*>(holder));
  if (state.own_binding) state.binding = *std::exchange(state.own_binding, std::nullopt);
}

// Gives the text of a refusal, or null. A binding for subs lasts only as long as the current scope.
SV* bind_for(pTHX_ SV* holder, KernelState& state, const Guests& guests) {
  if (state.is_suspended)
    return mortal_text(aTHX_ state.binding.place +
                       ": error: not supported: calling a kernel with other subs or classes while it runs\n");
  return failure_of(aTHX_[&] {
    Binding bound = state.bind(guests);
    if (!guests.subs.empty() && !state.own_binding) {
      state.own_binding = std::move(state.binding);
      SAVEFREESV(SvREFCNT_inc_simple_NN(holder));
      SAVEDESTRUCTOR_X(restore_own_binding, holder);
    }
    state.binding = std::move(bound);
  });
}

// Most are among the arguments themselves, which saves reading all the data to find them.
void want_subs_among(KernelState& state, std::span<SV*> arguments) {
  Guests guests = state.binding.guests;
  for (SV* const argument : arguments) {
    if (argument && SvROK(argument) && !SvGMAGICAL(argument) && SvTYPE(SvRV(argument)) == SVt_PVCV)
      guests.add(reinterpret_cast<CV*>(SvRV(argument)));
  }
  if (guests != state.binding.guests) state.wanted_guests = std::move(guests);
}

}  // namespace

SV* call_packed(pTHX_ SV* holder, KernelState& state, Action action, std::span<SV*> arguments) {
  if (state.binding.facts && state.binding.facts->calls_code) want_subs_among(state, arguments);
  SV* result = state.wanted_guests ? nullptr : call_as_bound(aTHX_ holder, state, action, arguments);
  if (!state.wanted_guests) return result;
  ENTER;
  while (state.wanted_guests) {
    SV* refusal = bind_for(aTHX_ holder, state, *std::exchange(state.wanted_guests, std::nullopt));
    if (!refusal && state.is_starting_over &&
        !has_left_no_trace(aTHX_ reinterpret_cast<CV*>(holder), state.binding, arguments))
      refusal = mortal_text(
          aTHX_ state.binding.place +
          ": error: not supported: starting over after a sub that was passed in may have had an effect\n");
    result = refusal ? new_refusal(aTHX_ refusal) : call_as_bound(aTHX_ holder, state, action, arguments);
  }
  LEAVE;
  return result;
}

}  // namespace percuda::perl
