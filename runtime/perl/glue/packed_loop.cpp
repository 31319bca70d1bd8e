#include "runtime/perl/glue/packed_loop.hpp"

#include "runtime/perl/glue/packed_call.hpp"
#include "runtime/perl/glue/sv_list.hpp"

namespace percuda::perl {
namespace {

using reader::LoopStart;

// Its helpers may be other subs at each run, as closures in variables are.
constexpr int most_compilations = 12;

// The step between the items, if they are a run of integers that perl has made for the loop.
std::optional<IV> step_of(std::span<SV*> items) {
  const auto is_made_integer = [](SV* item) {
    return item && SvIOK(item) && !SvPOK(item) && !SvIsUV(item) && !SvMAGICAL(item) && is_temporary(item);
  };
  if (items.empty() || !std::ranges::all_of(items, is_made_integer)) return std::nullopt;
  const IV step = items.size() > 1 && SvIVX(items[1]) < SvIVX(items[0]) ? -1 : 1;
  const auto breaks_run = [&](SV* one, SV* next) { return Int128{SvIVX(next)} != Int128{SvIVX(one)} + step; };
  return std::ranges::adjacent_find(items, breaks_run) == items.end() ? std::optional(step) : std::nullopt;
}

void add_ends(pTHX_ SvList& arguments, IV least, IV greatest) {
  arguments.append(aTHX_ sv_2mortal(newSViv(least)));
  arguments.append(aTHX_ sv_2mortal(newSViv(greatest)));
}

LoopStart rest_of_list(pTHX_ const PERL_CONTEXT& frame, bool is_reversed, SvList& arguments) {
  const auto& place = frame.blk_loop.state_u.stack;
  const std::span<SV*> items =
      is_reversed ? std::span(PL_stack_base + place.basesp + 1, PL_stack_base + place.ix)
                  : std::span(PL_stack_base + place.ix + 1, PL_stack_base + frame.blk_oldsp + 1);
  if (const std::optional<IV> step = step_of(items)) {
    const auto [least, greatest] = std::minmax({SvIVX(items.front()), SvIVX(items.back())});
    add_ends(aTHX_ arguments, least, greatest);
    return (step > 0) != is_reversed ? LoopStart::Range : LoopStart::RangeReversed;
  }
  for (std::size_t at = 0; at < items.size(); ++at)
    arguments.append(aTHX_ items[is_reversed ? items.size() - 1 - at : at]);
  return LoopStart::Items;
}

// `index` is that of the last iteration.
std::optional<LoopStart> rest_of_array(pTHX_ AV* array, IV index, bool is_reversed, SvList& arguments) {
  if (has_active_magic(as_sv(array)) || index > AvFILLp(array)) return std::nullopt;
  // The kernel goes through a slice, which would not see elements move. That is refused while one of them is
  // held.
  const std::span<SV*> elements = elements_of(array);
  const auto held = std::ranges::find_if(elements, [](const SV* element) { return element != nullptr; });
  if (held == elements.end()) return std::nullopt;
  SAVEFREESV(SvREFCNT_inc_simple_NN(*held));
  add_ends(aTHX_ arguments, is_reversed ? 0 : index + 1, is_reversed ? index - 1 : AvFILLp(array));
  arguments.append(aTHX_ mortal_reference(aTHX_ as_sv(array)));
  return is_reversed ? LoopStart::ArrayReversed : LoopStart::Array;
}

// What is left of a foreach, as read_loop wants it. Nothing if that cannot be said.
std::optional<LoopStart> rest_of_loop(pTHX_ const PERL_CONTEXT& frame, bool is_reversed, SvList& arguments) {
  const auto& state = frame.blk_loop.state_u;
  switch (CxTYPE(&frame)) {
    case CXt_LOOP_PLAIN: return LoopStart::Entry;
    case CXt_LOOP_LAZYIV:
      add_ends(aTHX_ arguments, state.lazyiv.cur, state.lazyiv.end);
      return LoopStart::Range;
    case CXt_LOOP_LIST: return rest_of_list(aTHX_ frame, is_reversed, arguments);
    case CXt_LOOP_ARY: return rest_of_array(aTHX_ state.ary.ary, state.ary.ix, is_reversed, arguments);
    default: return std::nullopt;
  }
}

bool is_off(const Binding& binding) {
  percuda_engine engine = PERCUDA_ENGINE_DEFAULT;
  check(percuda_kernel_engine, binding.kernel.get(), &engine);
  return engine == PERCUDA_ENGINE_PERL;
}

}  // namespace

bool PackedLoop::is_between_iterations(pTHX) const {
  if (PL_op->op_type != OP_UNSTACK || (PL_op->op_flags & OPf_SPECIAL) != 0 || cxstack_ix < 0) return false;
  const PERL_CONTEXT* const cx = CX_CUR();  // Perl 5.36's macro needs this very name.
  return CxTYPE_is_LOOP(cx) && cx->blk_loop.my_op == cLOOPx(cUNOPx(leave_)->op_first);
}

Binding PackedLoop::bind(pTHX_ LoopStart start, const Guests& guests) {
  CV* const code = find_runcv(nullptr);
  const KernelSource source{code, PL_comppad, options_,
                            [&] { return reader::read_loop(code, leave_, start); }, guests};
  try {
    if (compilations_[start].count() >= most_compilations)
      fail("not supported: a loop whose helpers keep changing");
    Binding binding = compilations_[start].bind(aTHX_ source);
    if (is_off(binding)) fail("the engine is perl");
    // The arguments are copies.
    const DataUse items = binding.facts->uses.back();
    if (DataUse::here(items.stored | items.moved))
      fail("not supported: changing the items of a list through the loop's variable");
    return binding;
  } catch (const Failure& failure) {
    refusal_ = failure.text;
    is_refused_for_good_ = true;
    throw;
  }
}

bool PackedLoop::run_from(pTHX_ LoopStart start, std::span<SV*> arguments, Consent may_compile) {
  // A holder for this run alone, so that its binding goes even if a handler dies.
  SV* const holder = sv_2mortal(newSV_type(SVt_PVMG));
  KernelState& state = state_of(aTHX_ holder);
  const bool is_bound = guarded(aTHX_[&] {
    state.bind = [=, this](const Guests& guests) { return bind(aTHX_ start, guests); };
    try {
      state.binding = state.bind({});
      return true;
    } catch (const Failure&) {
      return false;
    }
  });
  if (!is_bound || !may_compile(*state.binding.facts)) return false;
  SV* const refusal = text_of_refusal(aTHX_ call_packed(aTHX_ holder, state, Action::RunInVoid, arguments));
  costs_ = state.last_costs;
  engine_ = state.last_engine;
  if (refusal) refusal_ = text_of(aTHX_ refusal);
  return !refusal;
}

bool PackedLoop::run(pTHX_ Consent may_compile) {
  if (is_refused_for_good_) return false;
  const bool is_under_way = is_between_iterations(aTHX);
  if (context(aTHX) != G_VOID && !reader::ends_in_false(leave_)) {
    refusal_ = "error: not supported: using the value of this loop, as the last statement of a sub\n";
    return false;
  }
  if (is_under_way) PL_ppaddr[OP_UNSTACK](aTHX);
  const int error_number = errno;
  costs_ = {};
  ENTER;
  SAVETMPS;
  SvList arguments(aTHX_ std::span<SV*>{});
  const bool is_reversed = (cUNOPx(leave_)->op_first->op_private & OPpITER_REVERSED) != 0;
  const std::optional<LoopStart> start =
      is_under_way ? rest_of_loop(aTHX_ * CX_CUR(), is_reversed, arguments) : LoopStart::Entry;
  if (!start)
    refusal_ =
        "error: not supported: going on with a loop over strings, or over an array that is tied or has "
        "shrunk\n";
  const bool is_done = start && run_from(aTHX_ * start, arguments.view(), may_compile);
  FREETMPS;
  LEAVE;
  errno = error_number;
  return is_done;
}

U8 PackedLoop::context(pTHX) const {
  return is_between_iterations(aTHX) ? CX_CUR()->blk_gimme & G_WANT : OP_GIMME(leave_, block_gimme());
}

OP* PackedLoop::exit(pTHX) const {
  if (context(aTHX) != G_VOID) push(aTHX_ & PL_sv_no);
  return is_between_iterations(aTHX) ? const_cast<OP*>(leave_) : leave_->op_next;
}

}  // namespace percuda::perl
