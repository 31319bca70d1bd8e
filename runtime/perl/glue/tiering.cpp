#include "runtime/perl/glue/tiering.hpp"

#include "runtime/perl/glue/attached.hpp"
#include "runtime/perl/glue/failure.hpp"
#include "runtime/perl/glue/kernel.hpp"
#include "runtime/perl/inplace/compiler.hpp"
#include "runtime/perl/inplace/hooks.hpp"
#include "runtime/perl/reader/reading.hpp"

namespace percuda::perl {
namespace {

// What packing a scalar costs.
constexpr double work_per_scalar = 24;
// The run itself copies the data once more.
constexpr int least_run_per_packing = 4;
constexpr std::chrono::microseconds shortest_packed_run(10);
constexpr int calls_before_bypass = 32;

bool is_typed(pTHX_ SV* sv) {
  return SvROK(sv) && SvOBJECT(SvRV(sv)) &&
         (sv_derived_from(sv, "PerCUDA::Array") || sv_derived_from(sv, "PDL"));
}

// Each object has a count on its class.
bool typed_arrays_exist(pTHX) {
  const HV* const stash = gv_stashpvs("PerCUDA::Array", 0);
  return (stash && SvREFCNT(stash) > 1) || gv_stashpvs("PDL", 0);
}

double length_of(SV* sv) {
  AV* const array = array_behind(sv);
  return array ? AvFILLp(array) + 1 : 0;
}

}  // namespace

bool has_object(std::span<SV*> arguments) {
  return std::ranges::any_of(arguments, [](SV* sv) { return sv && SvROK(sv) && SvOBJECT(SvRV(sv)); });
}

// Only a run with nothing parallel is judged by the clock, as its results are the same in place.
bool has_paid(const CallCosts& costs, std::optional<double> work) {
  const std::size_t scalars = costs.scalars_packed + costs.scalars_unpacked;
  if (work && *work < work_per_scalar * static_cast<double>(scalars)) return false;
  return costs.ran_in_parallel || costs.running > shortest_packed_run + least_run_per_packing * costs.packing;
}

bool is_eager_to_pack() { return environment_variable("PERCUDA_ALWAYS_PARALLEL") == "1"; }

Tiering& Tiering::of(pTHX_ SV* holder) {
  SV* const definition = SvRV(definition_of(aTHX_ holder));
  if (Tiering* const found = Attached<Tiering>::find(definition)) return *found;
  return *guarded(
      aTHX_[&] { return &Attached<Tiering>::attach(aTHX_ definition, std::make_unique<Tiering>()); });
}

// Packed code gives PDL's `max` and the like another meaning.
void Tiering::look_at_body(pTHX_ CV* code) {
  is_known_ = true;
  is_always_packed_ = is_eager_to_pack() || !inplace::is_available(aTHX);
  for (OP* op = CvROOT(code); op; op = inplace::next_in_tree(op, CvROOT(code))) {
    may_be_long_ =
        may_be_long_ || inplace::ends_iteration(op) || op->op_type == OP_ENTERSUB || op->op_type == OP_SORT;
    CV* const callee = op->op_type == OP_ENTERSUB ? inplace::callee_of(aTHX_ op, code) : nullptr;
    if (callee && reader::name_of(callee).package == "PDL") is_always_packed_ = true;
  }
  // It may find one in an outer variable, or inside an argument.
  is_packed_ = may_be_long_ && typed_arrays_exist(aTHX);
}

bool Tiering::wants_packing(pTHX_ CV* code, std::span<SV*> arguments) {
  if (!is_known_) look_at_body(aTHX_ code);
  if (is_packed_ || is_always_packed_) return true;
  double length = 0;
  for (SV* argument : arguments) {
    if (argument && is_typed(aTHX_ argument)) return true;
    length += 1 + length_of(argument);
  }
  if (work_ < work_to_compile * caution_ || work_per_call() < work_to_pack + work_per_scalar * length)
    return false;
  expected_work_ = work_per_call();
  promote();
  return true;
}

void Tiering::note_packed_call(pTHX_ const CallCosts& costs) {
  if (has_paid(costs, std::exchange(expected_work_, {}))) return;
  if (costs.packing < shortest_packed_run && typed_arrays_exist(aTHX)) return;
  is_packed_ = false;
  caution_ *= caution_after_failure;
  calls_ = 0;
  work_ = 0;
}

void Tiering::run_in_place(pTHX_ CV* code, bool may_settle) {
  inplace::Compiler* const compiler = inplace::compiler_of(aTHX);
  if (!compiler) return;
  OP* const mark = CvSTART(code);
  if (!std::exchange(is_hooked_, true)) {
    inplace::hook_op(aTHX_ mark->op_type == OP_CUSTOM ? mark->op_next : mark);
    inplace::hook_with_helpers(aTHX_ code);
  }
  if (++calls_ < calls_before_bypass || !may_settle || work_per_call() >= work_to_pack / 2) return;
  bypass_ = compiler->bypass_for(mark);
  if (bypass_) *bypass_ = 1;
}

void Tiering::promote() {
  is_packed_ = true;
  if (bypass_) *bypass_ = 0;
}

}  // namespace percuda::perl
