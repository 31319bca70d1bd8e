#include "runtime/perl/glue/tiering.hpp"

#include "runtime/perl/glue/array_object.hpp"
#include "runtime/perl/glue/attached.hpp"
#include "runtime/perl/glue/failure.hpp"
#include "runtime/perl/glue/kernel.hpp"
#include "runtime/perl/inplace/compiler.hpp"
#include "runtime/perl/inplace/hooks.hpp"
#include "runtime/perl/reader/reading.hpp"

namespace percuda::perl {
namespace {

constexpr int calls_before_bypass = 32;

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

Tiering& Tiering::of(pTHX_ SV* holder) {
  SV* const owner = is_holder(holder) ? SvRV(definition_of(aTHX_ holder)) : holder;
  if (Tiering* const found = Attached<Tiering>::find(owner)) return *found;
  return *guarded(aTHX_[&] { return &Attached<Tiering>::attach(aTHX_ owner, std::make_unique<Tiering>()); });
}

// Packed code gives PDL's `max` and the like another meaning.
void Tiering::look_at_body(pTHX_ CV* code) {
  is_known_ = true;
  is_always_packed_ = is_eager_to_pack() || !inplace::is_available(aTHX);
  bool may_be_long = false;
  for (OP* op = CvROOT(code); op; op = inplace::next_in_tree(op, CvROOT(code))) {
    may_be_long = may_be_long || inplace::may_take_long(op);
    CV* const callee = op->op_type == OP_ENTERSUB ? inplace::callee_of(aTHX_ op, code) : nullptr;
    if (callee && reader::name_of(callee).package == "PDL") is_always_packed_ = true;
  }
  // It may find one in an outer variable, or inside an argument.
  is_packed_ = may_be_long && typed_arrays_exist(aTHX);
}

bool Tiering::wants_packing(pTHX_ CV* code, std::span<SV*> arguments) {
  if (!is_known_) look_at_body(aTHX_ code);
  if (is_packed_ || is_always_packed_) return true;
  double length = 0;
  for (SV* argument : arguments) {
    if (argument && (array_in_object(argument) || is_ndarray(aTHX_ argument))) return true;
    length += 1 + length_of(argument);
  }
  if (work_per_call() < work_to_pack + work_per_scalar * length || !promote(aTHX_ code, ledger_.work()))
    return false;
  ledger_.expect(work_per_call());
  return true;
}

void Tiering::note_packed_call(pTHX_ const CallCosts& costs) {
  if (ledger_.has_paid(costs) || (costs.packing < CallCosts::negligible && typed_arrays_exist(aTHX))) return;
  is_packed_ = false;
  calls_ = 0;
  ledger_.write_off();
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

bool Tiering::promote(pTHX_ CV* code, double work) {
  if (work < ledger_.price()) return false;
  KernelState& state = state_of(aTHX_ as_sv(code));
  if (!try_to_bind(aTHX_ as_sv(code), state)) ledger_.weigh(*state.binding.facts);
  if (work < ledger_.price()) return false;
  is_packed_ = true;
  if (bypass_) *bypass_ = 0;
  return true;
}

}  // namespace percuda::perl
