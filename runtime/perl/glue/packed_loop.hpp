#pragma once

#include "runtime/perl/glue/host.hpp"
#include "src/support/function_ref.hpp"

namespace percuda::perl {

// One loop of the running program as a kernel of its own. Its outer variables are the running frame's pad
// entries and the globals. A run is a transaction on a copy of that data: it does all that is left of the
// loop just as perl would, or else nothing.
//
//   PackedLoop loop(leaveloop);                  // Compiles nothing yet. It must not outlive the op.
//   if (loop.run(aTHX_ may_compile)) return loop.exit(aTHX);  // The op at which perl goes on.
//
// The loop is a foreach, a while, an until or a three-part for. Call `run` in the frame that the loop belongs
// to, which may be a sub, a string eval or the main program, at one of these places:
//
// - Between two iterations. PL_op is the loop's `unstack`, and CX_CUR() is the loop's context. `run` first
//   does what `unstack` does, which may be done again. A foreach may be over a range, an array or any list,
//   in either direction, but not over a range of strings.
// - At the entry, with any other PL_op. No op under `leaveloop` has run, but the first part of a three-part
//   for has.
//
// A loop is refused if it has `return`, `wantarray` or @_, or a `last` or `next` of a loop around it. `run`
// dies only if a signal handler or a print does, or after a store to a typed array. It holds none of Perl's
// data between runs.
class PackedLoop {
 public:
  // `options` are as in the parentheses of `:Kernel`, and have no `size`.
  explicit PackedLoop(const OP* leave, std::optional<std::string> options = {})
      : leave_(leave), options_(std::move(options)) {}

  // It is asked once the loop has been read, before the long part of the compile.
  using Consent = FunctionRef<bool(const DataFacts&)>;

  // True if the loop is done.
  bool run(pTHX_ Consent may_compile);
  // After that, with the same PL_op. It leaves the loop's value on the stack, and gives the next op.
  OP* exit(pTHX) const;

  // Why the last run gave false: "FILE:LINE: error: ...", with a column or not, and perhaps more lines.
  const std::string& refusal() const { return refusal_; }
  // Whether that lay in the code and not in the data, so that another run is of no use.
  bool is_refused_for_good() const { return is_refused_for_good_; }
  // Of the last run.
  const CallCosts& costs() const { return costs_; }
  percuda_engine engine() const { return engine_; }

 private:
  bool is_between_iterations(pTHX) const;
  U8 context(pTHX) const;
  Binding bind(pTHX_ reader::LoopStart start, const Guests& guests);
  bool run_from(pTHX_ reader::LoopStart start, std::span<SV*> arguments, Consent may_compile);

  const OP* leave_;
  std::optional<std::string> options_;
  std::map<reader::LoopStart, Compilations> compilations_;
  std::string refusal_;
  bool is_refused_for_good_ = false;
  CallCosts costs_;
  percuda_engine engine_ = PERCUDA_ENGINE_DEFAULT;
};

}  // namespace percuda::perl
