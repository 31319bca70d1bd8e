#include "runtime/perl/glue/kernel.hpp"

#include "runtime/perl/glue/attached.hpp"
#include "runtime/perl/glue/failure.hpp"
#include "runtime/perl/glue/host.hpp"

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

std::vector<Binding::Parameter> parameters_of(const percuda_kernel* kernel) {
  std::vector<Binding::Parameter> parameters;
  for (std::size_t index = 0; index < percuda_kernel_parameter_count(kernel); ++index) {
    percuda_parameter parameter{.struct_size = sizeof(percuda_parameter)};
    check(percuda_kernel_parameter, kernel, index, &parameter);
    parameters.push_back(
        {std::string("$") + parameter.name, parameter.type, parameter.rank, parameter.written});
  }
  return parameters;
}

std::span<const std::size_t> numbers_of(const percuda_kernel* kernel, decltype(percuda_kernel_retval) list) {
  std::size_t count = 0;
  const std::size_t* first = list(kernel, &count);
  return {first, count};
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
  return as_sv(GvCV(glob.get())) == code.get() && CvOUTSIDE_SEQ(code.get()) == compiled_at;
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

SV* try_to_bind(pTHX_ SV* holder, const KernelState& state) {
  const Binding& binding = state.binding;
  // A suspended call still needs the binding that it has.
  if (state.is_suspended) return nullptr;
  if (binding.kernel && std::ranges::all_of(binding.helpers, &Binding::Helper::is_current)) return nullptr;
  SV* const falls_back = boolSV(state.fallback.is_allowed(aTHX));
  begin_call(aTHX_ "Binder", "bind_kernel");
  push(aTHX_ mortal_reference(aTHX_ holder));
  push(aTHX_ falls_back);
  return text_of_refusal(aTHX_ finish_call(aTHX));
}

void ensure_bound(pTHX_ SV* holder, const KernelState& state) {
  if (SV *const refusal = try_to_bind(aTHX_ holder, state)) die_with(aTHX_ sv_mortalcopy(refusal));
}

void bind_kernel(pTHX_ SV* holder, SV* compiled, std::string_view place, AV* variables, AV* helpers) {
  Binding binding{.kernel = compiled_kernel(compiled), .place = std::string(place)};
  const percuda_kernel* kernel = binding.kernel.get();
  binding.is_plain = percuda_kernel_is_plain(kernel);
  binding.uses_rand = percuda_kernel_uses_rand(kernel);
  binding.reads_strings = percuda_kernel_reads_strings(kernel);
  binding.parameters = parameters_of(kernel);
  binding.retval = numbers_of(kernel, percuda_kernel_retval);
  for (const std::size_t number : numbers_of(kernel, percuda_kernel_variables)) {
    const std::span<SV*> pair = elements_of(array_behind(elements_of(variables)[number]));
    binding.variables.push_back({std::string(text_of(aTHX_ pair[0])), hold(SvRV(pair[1]))});
  }
  for (SV* reference : elements_of(helpers)) {
    CV* code = GvCV(SvRV(reference));
    binding.helpers.push_back({hold(SvRV(reference)), hold(as_sv(code)), CvOUTSIDE_SEQ(code)});
  }
  Attached<KernelState>::find(holder)->binding = std::move(binding);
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
  hv_stores(facts, "parameters", newRV_noinc(as_sv(parameters)));
  hv_stores(facts, "variables", newRV_noinc(as_sv(variables)));
  return sv_2mortal(newRV_noinc(as_sv(facts)));
}

}  // namespace percuda::perl
