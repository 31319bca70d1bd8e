#include "runtime/perl/glue/perform.hpp"

#include "runtime/api/perl_host.hpp"
#include "runtime/perl/glue/output.hpp"
#include "runtime/perl/glue/perl_calls.hpp"
#include "runtime/perl/glue/signals.hpp"

namespace percuda::perl {
namespace {

SV* text_from(pTHX_ decltype(percuda_kernel_cuda_source) function, percuda_kernel* kernel,
              const percuda_call& call) {
  char* text = nullptr;
  check(function, kernel, &call, &text);
  SV* listing = mortal_text(aTHX_ text);
  percuda_text_free(text);
  return listing;
}

// A copy of the state of perl's `rand`, for a kernel to draw from.
class Generator {
 public:
  void connect(pTHX_ percuda_call& call) {
    // Perl seeds it at the first `rand`, which this run may never reach.
    if (!PL_srand_called) seedDrand01(static_cast<Rand_seed_t>(seed()));
    start_ = state_ = PL_random_state;
    call.generator = &state_;
  }

  void commit(pTHX) const {
    if (state_ == start_) return;
    PL_random_state = state_;
    PL_srand_called = TRUE;
  }

 private:
  std::uint64_t start_ = 0;
  std::uint64_t state_ = 0;
};

// One use of the library. It needs no destructor, so that `finish` may die.
class Attempt {
 public:
  using Clock = std::chrono::steady_clock;

  Attempt(pTHX_ SV* holder, KernelState& state, Values values)
      : state_(state),
        binding_(state.binding),
        values_(values),
        signals_(holder, state, values),
        is_marked_(is_holder(holder)),
        is_transaction_(is_transaction(aTHX_ holder, state)) {}

  // Gives null for a run on the perl engine. It throws.
  SV* start(pTHX_ Action action) {
    try {
      return execute(aTHX_ action);
    } catch (Failure& failure) {
      if (signals_.has_changed_data()) {
        failure = {"error: interrupted: a signal handler changed data that the kernel uses\n"};
      } else if (output_.objection() && failure.status == PERCUDA_ERROR_INTERRUPTED) {
        failure = {std::string("error: not supported: ") + output_.objection() + "\n"};
      }
      // An error that has no line of its own gets the kernel's.
      if (!failure.is_placed) failure.text.insert(0, binding_.place + ": ");
      is_refusal_ =
          binding_.is_plain && is_repeatable_ && !output_.has_printed() && is_for_perl(failure.status);
      throw;
    }
  }

  // `error` is the text of what `start` threw, or null.
  SV* finish(pTHX_ SV* result, SV* error) {
    costs_.packing = Clock::now() - start_ - costs_.running;
    state_.last_costs = costs_;
    errno = error_number_;
    const bool is_undone = is_refusal_ || (is_transaction_ && signals_.has_ended_call());
    if (!is_undone) generator_.commit(aTHX);
    output_.finish(aTHX_ !is_undone);
    signals_.finish(aTHX);
    if (error && !is_refusal_) die_with(aTHX_ error);
    return error ? new_refusal(aTHX_ error) : result;
  }

 private:
  // A limit of ours, or else an error of the program, of which perl is to die in its own words. The rules of
  // a typed array and the machine's limits are neither, and only a mark lets those end a program.
  bool is_for_perl(percuda_status status) const {
    switch (status) {
      case PERCUDA_ERROR_NOT_SUPPORTED:
      case PERCUDA_ERROR_TYPE:
      case PERCUDA_ERROR_ALIAS:
      case PERCUDA_ERROR_OVERFLOW:
      case PERCUDA_ERROR_UNINITIALIZED: return true;
      case PERCUDA_ERROR_OUT_OF_RANGE: return !has_typed_array_;
      case PERCUDA_ERROR_DIED:
      case PERCUDA_ERROR_ARITHMETIC:
      case PERCUDA_ERROR_ARGUMENT: return is_transaction_;
      default: return !is_marked_;
    }
  }

  static bool should_stop(void* context) {
    dTHX;
    auto& attempt = *static_cast<Attempt*>(context);
    return attempt.signals_.should_stop(aTHX) || attempt.output_.objection();
  }

  SV* execute(pTHX_ Action action) {
    percuda_kernel* const kernel = binding_.kernel.get();
    percuda_engine engine = PERCUDA_ENGINE_DEFAULT;
    check(percuda_kernel_engine, kernel, &engine);
    if (engine == PERCUDA_ENGINE_PERL && is_run(action)) return nullptr;

    Arguments arguments(aTHX_ binding_, values_, is_transaction_);
    if (arguments.data().guests() != binding_.guests) {
      state_.wanted_guests = arguments.data().guests();
      fail("not supported: subs or classes that the kernel was not compiled for");
    }
    costs_.scalars_packed = arguments.data().scalar_count();
    // The perl engine compiles nothing, but its arguments are checked as the reference engine's are.
    percuda_call call = arguments.call(engine == PERCUDA_ENGINE_PERL ? PERCUDA_ENGINE_INTERP : engine);
    if (signals_.watch(aTHX_ is_transaction_ ? &arguments.data() : nullptr) ||
        (is_transaction_ && binding_.facts->prints)) {
      call.should_stop = should_stop;
      call.should_stop_context = this;
    }
    switch (action) {
      case Action::ListCuda: return text_from(aTHX_ percuda_kernel_cuda_source, kernel, call);
      case Action::Explain: return text_from(aTHX_ percuda_kernel_explain, kernel, call);
      case Action::Compile:
        arguments.checked(percuda_kernel_compile, kernel, &call);
        arguments.mark_written_loans();
        return &PL_sv_undef;
      case Action::RunForScalar: call.context = PERCUDA_CONTEXT_SCALAR; break;
      case Action::RunInVoid: call.context = PERCUDA_CONTEXT_VOID; break;
      case Action::Run: break;
    }
    return run(aTHX_ arguments, call);
  }

  runtime::CallReport timed_run(Arguments& arguments, const percuda_call& call) {
    PerlCalls perl(arguments.data(), signals_);
    runtime::CallReport report;
    const Clock::time_point start = Clock::now();
    const auto run = [&](percuda_error** error) {
      const percuda_status status = percuda_private_kernel_run(binding_.kernel.get(), &call, is_transaction_,
                                                               perl, report, state_.last_engine, error);
      costs_.running = Clock::now() - start;
      return status;
    };
    arguments.checked(run);
    costs_.ran_in_parallel = report.parallel_loops > 0 || !binding_.is_plain;
    return report;
  }

  SV* run(pTHX_ Arguments& arguments, percuda_call& call) {
    has_typed_array_ = arguments.has_typed_array();
    if (binding_.uses_rand) generator_.connect(aTHX_ call);
    // Typed arrays are written in place, so perl may be unable to start again.
    const bool holds_output = is_transaction_ && !has_typed_array_;
    output_.connect(call, holds_output, holds_output && binding_.facts->warns);
    call.is_repeatable = &is_repeatable_;
    const runtime::CallReport report = timed_run(arguments, call);
    if (signals_.has_ended_call()) return &PL_sv_undef;

    // Perl's data may yet prove to be read-only, but typed arrays have been written.
    is_repeatable_ = !has_typed_array_;
    signals_.compare_data(aTHX);
    if (signals_.has_changed_data()) throw Failure{};
    if (const char* objection = output_.fault()) fail(std::string("not supported: ") + objection);
    if (binding_.is_plain) return arguments.finish_plain(aTHX_ report, costs_.scalars_unpacked);
    arguments.finish_grid(aTHX);
    return &PL_sv_undef;
  }

  KernelState& state_;
  const Binding& binding_;
  Values values_;
  Output output_;
  Generator generator_;
  SignalHandlers signals_;
  Clock::time_point start_ = Clock::now();
  CallCosts costs_;
  int error_number_ = errno;
  bool is_marked_;
  bool is_transaction_;
  bool has_typed_array_ = false;
  bool is_repeatable_ = true;
  bool is_refusal_ = false;
};

}  // namespace

bool is_transaction(pTHX_ SV* holder, const KernelState& state) {
  return state.binding.is_plain && (!is_holder(holder) || state.fallback.is_allowed(aTHX));
}

SV* perform(pTHX_ SV* holder, KernelState& state, Action action, Values values) {
  Attempt attempt(aTHX_ holder, state, values);
  SV* result = nullptr;
  SV* const error = failure_of(aTHX_[&] { result = attempt.start(aTHX_ action); });
  result = attempt.finish(aTHX_ result, error);
  if (result) return result;
  result = perform_in(aTHX_ "PerlEngine", holder, action, values);
  state.last_engine = PERCUDA_ENGINE_PERL;
  return result;
}

SV* perform_in(pTHX_ std::string_view module, SV* holder, Action action, Values values) {
  begin_call(aTHX_ module, "perform");
  push(aTHX_ mortal_reference(aTHX_ holder));
  push(aTHX_ sv_2mortal(newSViv(static_cast<IV>(action))));
  push(aTHX_ sv_2mortal(newSVuv(values.argument_count)));
  for (SV* value : values.all) push(aTHX_ value);
  return finish_call(aTHX);
}

}  // namespace percuda::perl
