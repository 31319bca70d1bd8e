#include "runtime/perl/inplace/loops.hpp"

#include "runtime/perl/glue/tiering.hpp"
#include "runtime/perl/inplace/compiler.hpp"
#include "runtime/perl/inplace/hooks.hpp"

namespace percuda::perl::inplace {
namespace {

constexpr IV work_between_reviews = 1 << 20;
// Each loop counts for itself, so a few reviews may come at once with no work between them.
constexpr IV doubtful_reviews = 4;
// A review skips the middle of a deep recursion.
constexpr I32 frames_at_each_end = 100;
constexpr IV weight_of_call = 30;
constexpr IV weight_of_comparison = 2;

IV weight_of(OP* end) {
  if (end->op_type == OP_ENTERSUB) return 2 * weight_of_call;
  if (end->op_type == OP_SORT) return weight_of_comparison;
  OP* const whole = end->op_type == OP_UNSTACK ? loop_around(end) : end;
  IV weight = 1;
  for (OP* op = whole; op; op = next_in_tree(op, whole)) {
    if (op != whole && (op->op_type == OP_LEAVELOOP || ends_iteration(op)) &&
        end_of_iteration_around(op) != end) {
      op = last_leaf(op);
    } else if (op->op_type != OP_NULL) {
      weight += op->op_type == OP_ENTERSUB ? weight_of_call : 1;
    }
  }
  return weight;
}

IV period_of(const Loops::Loop& loop) { return work_between_reviews / loop.weight; }

std::optional<IV> iterations_left(pTHX_ const PERL_CONTEXT* cx) {
  const auto& state = cx->blk_loop.state_u;
  const bool is_reversed = (cx->blk_loop.my_op->op_private & OPpITER_REVERSED) != 0;
  switch (CxTYPE(cx)) {
    case CXt_LOOP_LAZYIV:
      return static_cast<IV>(std::min<Int128>(Int128{state.lazyiv.end} - state.lazyiv.cur + 1, IV_MAX));
    case CXt_LOOP_ARY: return is_reversed ? state.ary.ix : AvFILLp(state.ary.ary) - state.ary.ix;
    case CXt_LOOP_LIST:
      return is_reversed ? state.stack.ix - state.stack.basesp - 1 : cx->blk_oldsp - state.stack.ix;
    default: return std::nullopt;
  }
}

}  // namespace

Loops::Loop& Loops::at(OP* end) {
  const auto [found, is_new] = loops_.try_emplace(end);
  Loop& loop = found->second;
  if (is_new) {
    loop.weight = weight_of(end);
    loop.is_wanted =
        is_eager_to_pack() && end->op_type == OP_UNSTACK && loop_around(end)->op_type == OP_LEAVELOOP;
    loop.countdown = loop.is_wanted ? 0 : period_of(loop);
  }
  return loop;
}

bool Loops::is_due(const OP* end) const {
  const auto found = loops_.find(end);
  return found != loops_.end() && found->second.countdown <= 0;
}

// A loop with a condition is taken to be half done.
double Loops::work_left(Loop& loop, std::optional<IV> iterations_left) const {
  const Loop::Sighting now{reviews_, loop.entries, iterations_left.value_or(0)};
  const Loop::Sighting last = std::exchange(loop.latest, now);
  if (last.review != reviews_ - 1 || last.entries != now.entries ||
      last.iterations_left < now.iterations_left) {
    loop.first = now;
  }
  const double done =
      std::max<double>(0, now.review - loop.first.review - doubtful_reviews) * work_between_reviews;
  if (!iterations_left) return done;
  const auto iterations_done = static_cast<double>(loop.first.iterations_left - now.iterations_left);
  return static_cast<double>(*iterations_left) * std::max<double>(loop.weight, done / (iterations_done + 1));
}

// Null unless it is a loop that may yet be packed, and has not been seen in this review.
Loops::Loop* Loops::loop_in(pTHX_ const PERL_CONTEXT* cx) {
  OP* const end = CxTYPE_is_LOOP(cx) ? end_of_iteration(cx->blk_loop.my_op) : nullptr;
  if (!end || function_of(end) == end->op_ppaddr || !compiler_of(aTHX)->admit(end)) return nullptr;
  Loop& loop = at(end);
  return loop.latest.review == reviews_ || (loop.packed && loop.packed->is_refused_for_good()) ? nullptr
                                                                                               : &loop;
}

// Books the work since the last review to all that is running. Gives the next op if a call has been done
// packed.
OP* Loops::attribute_work(pTHX) {
  Compiler& compiler = *compiler_of(aTHX);
  ++reviews_;
  forecasts_.clear();
  bool is_outer_wanted = false;
  for (I32 index = 0; index <= cxstack_ix; ++index) {
    if (index == frames_at_each_end) index = std::max(index, cxstack_ix - frames_at_each_end);
    const PERL_CONTEXT* const cx = &cxstack[index];
    if (CxTYPE(cx) == CXt_SUB && cx->blk_sub.olddepth == 0 && is_holder(as_sv(cx->blk_sub.cv)))
      Tiering::of(aTHX_ as_sv(cx->blk_sub.cv)).ledger().add_work(work_between_reviews);
    Loop* const loop = loop_in(aTHX_ cx);
    if (!loop) continue;
    const double left = work_left(*loop, iterations_left(aTHX_ cx));
    forecasts_.push_back({index, left});
    loop->ledger.add_work(work_between_reviews);
    // Inside a loop that is about to be packed, only a long one is worth a compile too.
    loop->outlook = left + (is_outer_wanted ? 0 : loop->ledger.work());
    if (left >= work_to_pack && loop->outlook >= loop->ledger.price()) {
      loop->is_wanted = true;
      loop->ledger.expect(left);
      loop->countdown = 0;
      compiler.hurry(end_of_iteration(cx->blk_loop.my_op));
    }
    is_outer_wanted = is_outer_wanted || loop->is_wanted;
  }
  return compiler.restarts().review(aTHX_ work_between_reviews, forecasts_);
}

// If that paid, the loop is packed again after its first iteration the next time.
bool Loops::run_packed(pTHX_ Loop& loop, OP* end) {
  if (!loop.packed) loop.packed = std::make_unique<PackedLoop>(loop_around(end));
  loop.is_wanted = false;
  bool is_too_large = false;
  const bool is_done = loop.packed->run(aTHX_[&](const DataFacts& facts) {
    is_too_large = loop.ledger.weigh(facts) && loop.outlook < loop.ledger.price();
    return !is_too_large;
  });
  if (is_too_large) return false;
  const CallCosts& costs = loop.packed->costs();
  time_packed_ += costs.packing + costs.running;
  loop.is_wanted = is_done && (loop.ledger.has_paid(costs) || is_eager_to_pack());
  loop.countdown = loop.is_wanted ? 0 : period_of(loop);
  if (!loop.is_wanted) loop.ledger.write_off();
  if (Profile* const profile = compiler_of(aTHX)->profile()) {
    Profile::Entry& entry = profile->loop(end);
    if (!is_done) entry.reason = loop.packed->refusal();
    const char* const engine = percuda_engine_name(loop.packed->engine());
    if (is_done)
      profile->note_packed_run(profile->packed(entry.what, entry.place, engine),
                               costs.packing + costs.running);
  }
  return is_done;
}

OP* Loops::review(pTHX) {
  OP* const end = PL_op;
  Loop& loop = at(end);
  loop.countdown = period_of(loop);
  if (OP* const next = loop.is_wanted ? nullptr : attribute_work(aTHX)) return next;
  if (loop.is_wanted && run_packed(aTHX_ loop, end)) return loop.packed->exit(aTHX);
  return function_of(end)(aTHX);
}

OP* review_loop(pTHX) { return compiler_of(aTHX)->loops().review(aTHX); }

OP* count_and_sort(pTHX) {
  Loops& loops = compiler_of(aTHX)->loops();
  const auto count = static_cast<UV>(PL_stack_sp - PL_stack_base - TOPMARK);
  IV& countdown = loops.at(PL_op).countdown;
  countdown -= static_cast<IV>(count * std::bit_width(count));
  return countdown < 0 ? loops.review(aTHX) : function_of(PL_op)(aTHX);
}

}  // namespace percuda::perl::inplace
