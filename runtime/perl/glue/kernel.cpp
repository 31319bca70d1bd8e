#include "runtime/perl/glue/kernel.hpp"

#include "runtime/perl/glue/attached.hpp"
#include "runtime/perl/glue/classes.hpp"
#include "runtime/perl/glue/failure.hpp"
#include "runtime/perl/glue/host.hpp"
#include "runtime/perl/glue/lookup.hpp"

namespace percuda::perl {
namespace {

// Perl calls this as it makes a closure. It reuses the body of a `my sub`, whose binding is then stale.
int share_definition(pTHX_ SV* /*prototype*/, MAGIC* magic, SV* closure, const char* /*key*/, I32 /*size*/) {
  define_kernel(aTHX_ closure, magic->mg_obj);
  return 1;
}

constexpr MGVTBL definition_table{.svt_copy = share_definition};

const MAGIC* definition_magic(SV* holder) {
  return SvTYPE(holder) >= SVt_PVMG ? mg_findext(holder, PERL_MAGIC_ext, &definition_table) : nullptr;
}

// It hangs on a definition, and so serves all closures of the sub.
struct Compiled {
  Compilations compilations;
  std::string refusal;
};

SV* field_of(pTHX_ SV* hash, std::string_view key) {
  SV** value =
      hash ? hv_fetch(reinterpret_cast<HV*>(hash), key.data(), static_cast<I32>(key.size()), 0) : nullptr;
  return value ? *value : nullptr;
}

reader::Reading text_in(pTHX_ SV* definition) {
  const auto field = [&](std::string_view key) {
    return std::string(text_of(aTHX_ field_of(aTHX_ definition, key)));
  };
  // The head is line 0, so that an error counts lines as the body's author does.
  return {.sub = {.file = field("file"), .first_line = 0, .text = field("text")},
          .package = field("package")};
}

// See PerCUDA::Definition.
KernelSource source_of(pTHX_ SV* holder, SV* definition) {
  KernelSource source;
  if (field_of(aTHX_ definition, "text")) return {.read = [=] { return text_in(aTHX_ definition); }};
  SV* const given = field_of(aTHX_ definition, "code");
  source.code = reinterpret_cast<CV*>(given ? SvRV(given) : holder);
  if (SV *options = field_of(aTHX_ definition, "options")) source.options = text_of(aTHX_ options);
  if (CvISXSUB(source.code) || !CvROOT(source.code))
    fail(reader::name_of(source.code).name + " has no Perl statements to compile");
  return source;
}

// Gives false after a refusal, which it notes.
bool make_binding(pTHX_ SV* holder, SV* definition, Compiled& compiled, KernelState& state) {
  KernelSource source;
  try {
    source = source_of(aTHX_ holder, definition);
    source.takes_calls = state.fallback.is_forbidden(aTHX);
    state.bind = [=, &compiled](const Guests& guests) mutable {
      source.guests = guests;
      return compiled.compilations.bind(aTHX_ source);
    };
    state.binding = state.bind(state.binding.guests);
    return true;
  } catch (const Failure& failure) {
    if (!is_refusal(failure.status, source)) throw;
    compiled.refusal = failure.text;
    return false;
  }
}

SV* describe_parameter(pTHX_ const Binding::Parameter& parameter) {
  HV* facts = newHV();
  hv_stores(facts, "name", newSVpv(parameter.name.c_str() + 1, 0));
  hv_stores(facts, "written", newSViv(parameter.written));
  if (const char* letter = percuda_type_letter(parameter.type)) hv_stores(facts, "type", newSVpv(letter, 0));
  return newRV_noinc(as_sv(facts));
}

}  // namespace

SV* Binding::Variable::current(pTHX) const {
  if (is_once_flag() && !SvPADSTALE(home.get())) sv_setiv(home.get(), 1);
  if (SvTYPE(home.get()) != SVt_PVGV || SvFAKE(home.get())) return home.get();
  auto* glob = reinterpret_cast<GV*>(home.get());
  if (name.starts_with('%')) return as_sv(GvHVn(glob));
  return name.starts_with('@') ? as_sv(GvAVn(glob)) : GvSVn(glob);
}

bool Binding::Helper::is_current() const {
  dTHX;
  // A method is known by its class and its name.
  const bool is_method = SvTYPE(symbol.get()) == SVt_PV && SvPOK(symbol.get());
  CV* const now = is_method ? find_method(aTHX_ text_of(aTHX_ symbol.get())) : reader::code_in(symbol.get());
  return as_sv(now) == code.get() && identity_of(now) == identity;
}

bool Binding::is_current(pTHX) const {
  return kernel && dowarn == PL_dowarn && std::ranges::all_of(helpers, &Helper::is_current);
}

void define_kernel(pTHX_ SV* holder, SV* definition) {
  Attached<KernelState>::detach(aTHX_ holder);
  sv_unmagicext(holder, PERL_MAGIC_ext, const_cast<MGVTBL*>(&definition_table));
  sv_magicext(holder, definition, PERL_MAGIC_ext, &definition_table, nullptr, 0)->mg_flags |= MGf_COPY;
}

SV* definition_of(pTHX_ SV* holder) {
  const MAGIC* magic = definition_magic(holder);
  return magic ? mortal_reference(aTHX_ magic->mg_obj) : &PL_sv_undef;
}

bool is_holder(SV* sv) { return definition_magic(sv) != nullptr; }

SV* holder_behind(pTHX_ SV* reference) {
  SV* target = SvROK(reference) ? SvRV(reference) : reference;
  if (definition_magic(target)) return target;
  SV** code = SvTYPE(target) == SVt_PVHV ? hv_fetchs(reinterpret_cast<HV*>(target), "kernel", 0) : nullptr;
  if (code && SvROK(*code) && definition_magic(SvRV(*code))) return SvRV(*code);
  die_with(
      aTHX_ mortal_text(aTHX_ "error: this method needs a runner, from PerCUDA->new or PerCUDA::runner\n"));
}

KernelState& state_of(pTHX_ SV* holder) {
  if (KernelState* state = Attached<KernelState>::find(holder)) return *state;
  return *guarded(
      aTHX_[&] { return &Attached<KernelState>::attach(aTHX_ holder, std::make_unique<KernelState>()); });
}

SV* try_to_bind(pTHX_ SV* holder, KernelState& state) {
  // A suspended call still needs the binding that it has.
  if (state.is_suspended || state.own_binding) return nullptr;
  if (state.binding.takes_calls == state.fallback.is_forbidden(aTHX) && state.binding.is_current(aTHX))
    return nullptr;
  const MAGIC* const magic = definition_magic(holder);
  SV* const definition = magic ? magic->mg_obj : nullptr;
  const bool falls_back = !definition || state.fallback.is_allowed(aTHX);
  const int error_number = errno;
  SV* const refusal = guarded(aTHX_[&]()->SV * {
    SV* const owner = definition ? definition : holder;
    Compiled* compiled = Attached<Compiled>::find(owner);
    if (!compiled) compiled = &Attached<Compiled>::attach(aTHX_ owner, std::make_unique<Compiled>());
    // If perl runs the sub, its other closures need not be tried.
    const bool is_given_up = falls_back && !compiled->refusal.empty();
    if (!is_given_up && make_binding(aTHX_ holder, definition, *compiled, state)) return nullptr;
    return mortal_text(aTHX_ compiled->refusal);
  });
  errno = error_number;
  if (refusal && falls_back && field_of(aTHX_ definition, "text")) {
    begin_call(aTHX_ "Definition", "is_perl");
    push(aTHX_ mortal_reference(aTHX_ definition));
    // If perl cannot read a text either, the compiler's words are the better ones.
    if (SV* const is_perl = finish_call(aTHX); !SvTRUE(is_perl)) die_with(aTHX_ refusal);
  }
  return refusal;
}

void ensure_bound(pTHX_ SV* holder, KernelState& state) {
  if (SV *const refusal = try_to_bind(aTHX_ holder, state)) die_with(aTHX_ sv_mortalcopy(refusal));
}

SV* describe_binding(pTHX_ const Binding& binding) {
  AV* parameters = newAV();
  for (const Binding::Parameter& parameter : binding.parameters) {
    av_push(parameters, describe_parameter(aTHX_ parameter));
  }
  AV* variables = newAV();
  for (const Binding::Variable& variable : binding.variables) {
    av_push(variables, newRV_inc(variable.current(aTHX)));
  }
  HV* facts = newHV();
  hv_stores(facts, "place", newSVpvn(binding.place.data(), binding.place.size()));
  hv_stores(facts, "is_plain", newSViv(binding.is_plain));
  hv_stores(facts, "has_last_default", newSViv(binding.has_last_default));
  hv_stores(facts, "takes_opaque", newSViv(binding.facts && binding.facts->takes_opaque));
  hv_stores(facts, "parameters", newRV_noinc(as_sv(parameters)));
  hv_stores(facts, "variables", newRV_noinc(as_sv(variables)));
  return sv_2mortal(newRV_noinc(as_sv(facts)));
}

}  // namespace percuda::perl
