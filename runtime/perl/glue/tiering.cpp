#include "runtime/perl/glue/tiering.hpp"

#include "runtime/perl/glue/attached.hpp"
#include "runtime/perl/glue/failure.hpp"
#include "runtime/perl/glue/kernel.hpp"
#include "runtime/perl/inplace/compiler.hpp"
#include "runtime/perl/inplace/hooks.hpp"
#include "runtime/perl/reader/reading.hpp"

namespace percuda::perl {
namespace {

// A first call with an array, a string or a number this large is taken to be a long one.
constexpr double large_argument = 2048;
// In-place code does as much in this time as a packed call takes to begin and end.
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

// Rows are taken to be like the first.
double size_of(SV* sv, int depth = 0) {
  if (!sv || SvGMAGICAL(sv) || depth > 3) return 0;
  if (AV* const array = array_behind(sv)) {
    const std::span<SV*> elements = elements_of(array);
    const bool has_rows = !elements.empty() && elements[0] && !SvNIOK(elements[0]);
    return static_cast<double>(elements.size()) *
           (has_rows ? std::max(1.0, size_of(elements[0], depth + 1)) : 1);
  }
  if (SvROK(sv)) return SvTYPE(SvRV(sv)) == SVt_PVHV ? HvTOTALKEYS(SvRV(sv)) : 0;
  if (SvNIOK(sv)) return std::abs(SvIOK(sv) ? static_cast<double>(SvIVX(sv)) : SvNVX(sv));
  return SvPOK(sv) ? SvCUR(sv) : 0;
}

// Null if only the run can tell.
CV* callee_of(pTHX_ OP* call) {
  const OP* const name = inplace::last_leaf(call);
  return name->op_type == OP_GV ? reader::code_in(as_sv(cGVOPx_gv(name))) : nullptr;
}

}  // namespace

bool has_object(std::span<SV*> arguments) {
  return std::ranges::any_of(arguments, [](SV* sv) { return sv && SvROK(sv) && SvOBJECT(SvRV(sv)); });
}

// Only a run with nothing parallel is judged by the clock, as its results are the same in place.
bool has_paid(const CallCosts& costs) {
  return costs.ran_in_parallel || (costs.running > costs.packing && costs.running > shortest_packed_run);
}

Tiering& Tiering::of(pTHX_ SV* holder) {
  SV* const definition = SvRV(definition_of(aTHX_ holder));
  if (Tiering* const found = Attached<Tiering>::find(definition)) return *found;
  return *guarded(
      aTHX_[&] { return &Attached<Tiering>::attach(aTHX_ definition, std::make_unique<Tiering>()); });
}

// Only a helper can tell how long it takes. Packed code gives PDL's `max` and the like another meaning.
void Tiering::look_at_body(pTHX_ CV* code) {
  is_known_ = true;
  is_always_packed_ = !inplace::is_available(aTHX);
  for (OP* op = CvROOT(code); op; op = inplace::next_in_tree(op, CvROOT(code))) {
    has_loops_ = has_loops_ || inplace::ends_iteration(op) || op->op_type == OP_SORT;
    if (op->op_type != OP_ENTERSUB) continue;
    CV* const callee = callee_of(aTHX_ op);
    if (!callee || !CvISXSUB(callee)) tier_ = Tier::Packed;
    if (callee && reader::name_of(callee).package == "PDL") is_always_packed_ = true;
  }
}

bool Tiering::wants_packing(pTHX_ CV* code, std::span<SV*> arguments) {
  if (!is_known_) look_at_body(aTHX_ code);
  if (is_always_packed_ || std::ranges::any_of(arguments, [&](SV* sv) { return sv && is_typed(aTHX_ sv); }))
    return true;
  if (tier_ != Tier::Undecided) return tier_ == Tier::Packed;
  const auto is_large = [](SV* sv) { return size_of(sv) >= large_argument; };
  if (has_loops_ && (arguments.size() >= large_argument || std::ranges::any_of(arguments, is_large) ||
                     typed_arrays_exist(aTHX))) {
    tier_ = Tier::Packed;
  }
  return tier_ == Tier::Packed;
}

void Tiering::note_packed_call(pTHX_ const CallCosts& costs) {
  if (has_paid(costs)) return;
  if (costs.packing > shortest_packed_run || !typed_arrays_exist(aTHX)) tier_ = Tier::InPlace;
}

void Tiering::run_in_place(pTHX_ CV* code, bool may_settle) {
  inplace::Compiler* const compiler = inplace::compiler_of(aTHX);
  if (!compiler) return;
  OP* const mark = CvSTART(code);
  if (calls_in_place_ == 0) {
    inplace::hook_op(aTHX_ mark->op_type == OP_CUSTOM ? mark->op_next : mark);
    inplace::hook_loops(aTHX_ CvROOT(code));
  }
  calls_in_place_ = std::min(calls_in_place_ + 1, calls_before_bypass);
  if (!may_settle || calls_in_place_ < calls_before_bypass) return;
  bypass_ = compiler->bypass_for(mark);
  if (bypass_) *bypass_ = 1;
}

void Tiering::promote() {
  tier_ = Tier::Packed;
  if (bypass_) *bypass_ = 0;
}

}  // namespace percuda::perl
