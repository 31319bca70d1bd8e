#include "runtime/perl/inplace/compiler.hpp"

#include "runtime/api/perl_host.hpp"
#include "runtime/perl/glue/failure.hpp"
#include "runtime/perl/inplace/hooks.hpp"
#include "runtime/perl/inplace/recorder.hpp"

namespace percuda::perl::inplace {
namespace {

// Compiling an op costs about as much as doing it this often in perl.
constexpr int visits_before_compiling = 500;
// Leaving by an exit is dear, so fewer of those will do.
constexpr int exits_before_compiling = 8;
constexpr int exits_before_asking_again = 256;
// Past this many different next ops, as when a sub returns to many callers, they are looked up.
constexpr int most_tried = 12;

constexpr std::size_t usual_trees = 64;

}  // namespace

Compiler::Compiler() {
  const std::string_view report = environment_variable("PERCUDA_REPORT");
  if (!report.empty() && report != "0") profile_ = std::make_unique<Profile>();
  // Only compiled code reads the profile's clock.
  hot_visits_ = least_visits_ = is_always_hot_ || profile_ ? 1 : visits_before_compiling;
  hot_exits_ = is_always_hot_ ? 1 : exits_before_compiling;
}

bool Compiler::has_space() {
  if (!space_) space_.reset(percuda_private_new_code_space());
  if (space_) entry_ = space_->entry();
  return space_ != nullptr;
}

bool Compiler::admit(OP* op) {
  dTHX;
  const bool is_new = !trees_.has(op);
  if (!trees_.add(aTHX_ op)) return false;
  // A program that keeps making code, as with string evals, must not fill the space with it.
  if (!is_always_hot_)
    hot_visits_ =
        least_visits_ * static_cast<int>(1 + trees_.size() * trees_.size() / (usual_trees * usual_trees));
  if (is_new && !admits_all_) hook_loops(aTHX_ root_of(op));
  return true;
}

void Compiler::pin_registers(pTHX) {
  registers_.words[interpreter_register] = std::bit_cast<std::int64_t>(&PL_stack_sp);
  registers_.words[pad_register] = std::bit_cast<std::int64_t>(PL_curpad);
}

void Compiler::record(pTHX_ const Exit& exit, machine::ExitNumber number) {
  is_busy_ = true;
  SV* failure = nullptr;
  try {
    Recorder(aTHX_ * this, exit, registers_).record(*space_, number);
  } catch (...) {
    failure = describe_current_exception(aTHX);
  }
  if (failure) die_with(aTHX_ failure);
  is_busy_ = false;
}

// Its hook could lead straight back to the exit that was just taken.
OP* Compiler::do_without_hook(pTHX) {
  if (!PL_op) return nullptr;
  return ends_iteration(PL_op) && loops_.is_due(PL_op) ? loops_.review(aTHX) : function_of(PL_op)(aTHX);
}

OP* Compiler::warm_up(pTHX_ Spot& spot) {
  OP* const op = PL_op;
  spot.visits = 0;
  if (!is_busy_ && has_space() && !map_.entry(op) && space_->has_room() && admit(op)) {
    pin_registers(aTHX);
    record(aTHX_{Exit::Kind::Jump, op}, machine::no_exit);
  }
  if (const machine::Address address = map_.entry(op)) spot = {op, address};
  return do_without_hook(aTHX);
}

bool Compiler::is_hot(pTHX_ Exit& exit) {
  if (exit.kind == Exit::Kind::Final || ++exit.taken < hot_exits_ || !space_->has_room()) return false;
  if (exit.kind == Exit::Kind::Guard || exit.kind == Exit::Kind::Jump) return true;
  exit.taken = -exits_before_asking_again;
  if (!PL_op || exit.tried >= most_tried) return false;
  return admits_all_ || exit.kind == Exit::Kind::AfterCall ? admit(PL_op) : trees_.has(PL_op);
}

OP* Compiler::run(pTHX_ machine::Address address) {
  for (;;) {
    pin_registers(aTHX);
    const machine::ExitNumber number = entry_(address, &registers_);
    Exit& exit = map_.exits[number];
    if (is_hot(aTHX_ exit)) {
      record(aTHX_ exit, number);
    } else if (exit.kind == Exit::Kind::Guard || exit.kind == Exit::Kind::Jump) {
      leave_by_exit(aTHX_ exit, registers_);
    } else if (exit.kind != Exit::Kind::Final) {
      address = exit.tried >= most_tried ? map_.entry(PL_op) : nullptr;
      if (address) continue;
      return PL_op;
    }
    return do_without_hook(aTHX);
  }
}

}  // namespace percuda::perl::inplace
