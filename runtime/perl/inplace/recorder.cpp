#include "runtime/perl/inplace/recorder.hpp"

#include "runtime/perl/inplace/compiler.hpp"
#include "runtime/perl/inplace/hooks.hpp"

namespace percuda::perl::inplace {
namespace {

// The first attempts at a version ask for the very flags that they see. After the last, perl does the op.
constexpr int exact_attempts = 2;
constexpr int most_attempts = 12;
// Of one op: inlined by the same calls, and in all.
constexpr IV most_versions_in_call = 24;
constexpr std::size_t most_versions = 256;
constexpr int most_copies = 3;
constexpr std::size_t most_items = 40;
constexpr std::size_t most_scopes = 64;
constexpr std::size_t longest_trace = machine::CodeSpace::longest_piece / 4;

constexpr std::array topics{do_variables, do_control,    do_iteration, do_arithmetic, do_elements,
                            do_calls,     do_aggregates, do_lists,     do_strings,    do_borrowed};

std::vector<const OP*> calls_of(const State& state) {
  std::vector<const OP*> calls;
  for (const Scope& scope : state.scopes) {
    if (scope.kind == Scope::Kind::Call) calls.push_back(scope.entry);
  }
  return calls;
}

void note_start_of_loop(pTHX_ Profile* profile) { profile->enter_loop(aTHX); }

}  // namespace

Recorder::Recorder(pTHX_ Compiler& compiler, const Exit& start, const machine::Registers& registers)
    : compiler_(compiler),
      map_(compiler.map()),
      trace_(registers, [this] { return guard_exit(); }),
      perl_(aTHX_ trace_),
      scalars_(perl_),
      stack_(perl_, scalars_, start.state),
      op_(start.op),
      guard_kind_(start.kind),
      tried_(start.tried),
      is_retry_(start.kind == Exit::Kind::Guard) {}

bool Recorder::admit(OP* op) { return compiler_.admit(op); }
U8* Recorder::bypass_of(OP* op) { return compiler_.find_bypass(op); }
Prefetches& Recorder::prefetches() { return compiler_.prefetches(); }
Errand& Recorder::errand() { return compiler_.errand(); }

machine::ExitNumber Recorder::new_exit(Exit exit) {
  map_.exits.push_back(std::move(exit));
  return map_.exits.size() - 1;
}

machine::ExitNumber Recorder::guard_exit() {
  const Exit* const last = last_exit_ == machine::no_exit ? nullptr : &map_.exits[last_exit_];
  if (!last || last->kind != guard_kind_ || last->op != op_ || last->state != stack_.state()) {
    last_exit_ = new_exit({guard_kind_, op_, stack_.state().snapshot(), tried_ + 1});
  }
  return last_exit_;
}

void Recorder::leave_by(machine::ExitNumber exit) { trace_.emit({.opcode = Opcode::Exit, .exit = exit}); }

void Recorder::decide(std::size_t operands, const Value& left, Condition condition, const Value& right,
                      bool is_negated) {
  const bool truth = Trace::holds(left, condition, right) != is_negated;
  stack_.replace(operands, scalars_.truth_value(!truth));
  OP* const comparison = std::exchange(op_, op_->op_next);
  guard_kind_ = Exit::Kind::Jump;
  if (left.operand().is_real) {
    trace_.test_real(Real(left), condition, Real(right));
  } else {
    trace_.test(Word(left), condition, Word(right));
  }
  guard_kind_ = Exit::Kind::Guard;
  op_ = comparison;
  stack_.replace(1, scalars_.truth_value(truth));
}

void Recorder::call_perl(Perl_ppaddr_t function) {
  dTHXa(perl_.my_perl);
  stack_.flush();
  if (Profile* const profile = compiler_.profile()) {
    trace_.add(Trace::fixed(profile->times_left_to_perl(aTHX_ op_)), 1);
  }
  const Place<OP*> running = perl_.global(PL_op);
  trace_.store(running, op_);
  trace_.call_later(Traced(function), Traced(PERL_GET_THX), running.operand);
  trace_.pin(pad_register, perl_.read(PL_curpad));
  leave_by(new_exit({op_->op_type == OP_ENTERSUB ? Exit::Kind::AfterCall : Exit::Kind::AfterOp}));
}

void Recorder::hand_over() {
  dTHXa(perl_.my_perl);
  stack_.flush();
  trace_.store(perl_.global(PL_op), op_);
  leave_by(new_exit({Exit::Kind::Final}));
}

// So that the ways into a statement meet.
void Recorder::forget_last_statement() {
  const Scope* const frame = stack_.frame();
  stack_.state().items.resize(frame ? frame->height : 0);
  stack_.state().statement = nullptr;
}

bool Recorder::is_crowded() {
  const State& state = stack_.state();
  const std::list<Version>& versions = map_.versions[op_];
  const auto is_in_same_calls = [&](const Version& version) {
    return calls_of(version.state) == calls_of(state);
  };
  return state != State{} && (state.items.size() + state.temporaries.size() > most_items ||
                              state.scopes.size() > most_scopes || versions.size() >= most_versions ||
                              std::ranges::count_if(versions, is_in_same_calls) >= most_versions_in_call);
}

Version* Recorder::begin_version() {
  const bool is_retry = std::exchange(is_retry_, false);
  if (!is_retry && !map_.find(op_, stack_.state()) && is_crowded()) stack_.flush();
  Version* version = map_.find(op_, stack_.state());
  if (version && is_retry) {
    ++version->attempts;
    return version;
  }
  if (version && version->address) {
    trace_.emit({Opcode::Jump, {}, {Traced(version->address).operand()}});
    return nullptr;
  }
  const bool is_back_edge = version && version->has_label;
  if (is_back_edge || trace_.code().size() > longest_trace) {
    const machine::ExitNumber exit = new_exit({Exit::Kind::Jump, op_, stack_.state().snapshot()});
    if (is_back_edge) back_edge_ = {exit, version};
    leave_by(exit);
    return nullptr;
  }
  if (!version) version = &map_.versions[op_].emplace_back(stack_.state().snapshot());
  const bool begins_iteration = op_->op_type == OP_ITER || is_after_loop_op_;
  if (trace_.has_numbered_values() && !begins_iteration && ++version->copies <= most_copies &&
      map_.versions[op_].size() <= most_versions_in_call / 2)
    return version;
  version->has_label = true;
  labelled_.push_back(version);
  trace_.emit({Opcode::Label});
  return version;
}

Next Recorder::do_op(int attempt) {
  dTHXa(perl_.my_perl);
  // A module may have put its own function in.
  const bool is_perls_own = op_->op_type == OP_CUSTOM || function_of(op_) == PL_ppaddr[op_->op_type];
  if (attempt > most_attempts || !is_perls_own) return std::nullopt;
  const Step step{perl_, scalars_, stack_, *this, op_};
  for (const auto topic : topics) {
    if (const Next next = topic(step)) return next;
  }
  return std::nullopt;
}

// An op that is tried again has been counted.
bool Recorder::count_work(bool is_first_attempt) {
  dTHXa(perl_.my_perl);
  Profile* const profile = is_first_attempt ? compiler_.profile() : nullptr;
  if (profile && begins_loop(op_)) trace_.call(note_start_of_loop, aTHX_ profile);
  if (op_->op_type == OP_ENTERLOOP || op_->op_type == OP_ENTERITER) {
    if (OP* const end = end_of_iteration(cLOOPx(op_)))
      trace_.add(Trace::fixed(compiler_.loops().at(end).entries), 1);
  }
  if (!ends_iteration(op_)) return true;
  if (profile) trace_.call(Profile::end_iteration, profile, &profile->loop(op_));
  return count_down(is_first_attempt);
}

bool Recorder::count_down(bool counts) {
  const Place<IV> countdown = Trace::fixed(compiler_.loops().at(op_).countdown);
  if (counts) trace_.add(countdown, -1);
  return !trace_.test(countdown, Condition::Less, 0);
}

Perl_ppaddr_t Recorder::counted_function() {
  if (op_->op_type == OP_SORT) return count_and_sort;
  return op_->op_type != OP_ENTERSUB || count_down(true) ? function_of(op_) : review_loop;
}

void Recorder::follow_ops() {
  dTHXa(perl_.my_perl);
  for (;;) {
    if (!op_ || (op_->op_type == OP_NEXTSTATE && is_kept_in_perl(aTHX_ cCOPx(op_)))) return hand_over();
    if (op_->op_type == OP_NEXTSTATE) forget_last_statement();
    const bool is_first = !is_retry_;
    Version* const version = begin_version();
    if (!version) return;
    scalars_.set_exact(version->attempts <= exact_attempts);
    if (!count_work(is_first)) return call_perl(review_loop);
    const Next next = do_op(version->attempts);
    if (!next) return call_perl(counted_function());
    is_after_loop_op_ = ends_iteration(op_) || op_->op_type == OP_ENTERLOOP;
    op_ = *next;
  }
}

void Recorder::record(machine::CodeSpace& space, machine::ExitNumber from) {
  dTHXa(perl_.my_perl);
  if (guard_kind_ == Exit::Kind::AfterOp || guard_kind_ == Exit::Kind::AfterCall) {
    trace_.test(perl_.global(PL_op), Condition::Equal, PL_op);
    op_ = PL_op;
  }
  guard_kind_ = Exit::Kind::Guard;
  tried_ = 0;
  follow_ops();

  trace_.stop_writing();
  stack_.flush();
  PL_op = op_;
  const std::vector<machine::Address> labels = space.append(trace_.code(), from);
  for (std::size_t index = 0; index < labels.size(); ++index) labelled_[index]->address = labels[index];
  if (back_edge_) space.link(back_edge_->first, back_edge_->second->address);
}

void leave_by_exit(pTHX_ const Exit& exit, const machine::Registers& registers) {
  Trace trace(registers, nullptr);
  const Interpreter perl(aTHX_ trace);
  Scalars scalars(perl);
  Stack(perl, scalars, exit.state).flush();
  PL_op = exit.op;
}

}  // namespace percuda::perl::inplace
