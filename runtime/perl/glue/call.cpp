#include "runtime/perl/glue/call.hpp"

#include "runtime/perl/glue/array_object.hpp"
#include "runtime/perl/glue/failure.hpp"
#include "runtime/perl/glue/output.hpp"
#include "runtime/perl/glue/signals.hpp"

namespace percuda::perl {
namespace {

// Pointers to SVs that stay put when Perl's stack moves, and that need no destructor.
class SvList {
 public:
  void append(pTHX_ SV* sv) {
    if (size_ == capacity_) grow(aTHX);
    first_[size_++] = sv;
  }
  std::span<SV*> view() { return {first_, size_}; }

 private:
  void grow(pTHX) {
    capacity_ *= 2;
    auto* larger = reinterpret_cast<SV**>(SvPVX(sv_2mortal(newSV(capacity_ * sizeof(SV*)))));
    std::copy_n(first_, size_, larger);
    first_ = larger;
  }

  std::array<SV*, usual_value_count> few_;
  SV** first_ = few_.data();
  std::size_t size_ = 0;
  std::size_t capacity_ = usual_value_count;
};

SV* without_magic(pTHX_ SV* sv) {
  if (!sv) return &PL_sv_undef;
  if (SvTYPE(sv) == SVt_PVAV || SvTYPE(sv) == SVt_PVHV) return mortal_reference(aTHX_ sv);
  return SvGMAGICAL(sv) ? sv_mortalcopy(sv) : sv;
}

bool is_ndarray(pTHX_ SV* sv) {
  return SvROK(sv) && SvOBJECT(SvRV(sv)) && !array_in_object(sv) && sv_derived_from(sv, "PDL");
}

SV* delegate(pTHX_ std::string_view module, SV* holder, Action action, Values values) {
  begin_call(aTHX_ module, "perform");
  push(aTHX_ mortal_reference(aTHX_ holder));
  push(aTHX_ sv_2mortal(newSViv(static_cast<IV>(action))));
  push(aTHX_ sv_2mortal(newSVuv(values.argument_count)));
  for (SV* value : values.all) push(aTHX_ value);
  return finish_call(aTHX);
}

bool is_run(Action action) { return action == Action::Run || action == Action::RunForScalar; }

SV* text_from(pTHX_ decltype(percuda_kernel_cuda_source) function, percuda_kernel* kernel,
              const percuda_call& call) {
  char* text = nullptr;
  check(function, kernel, &call, &text);
  SV* listing = mortal_text(aTHX_ text);
  percuda_text_free(text);
  return listing;
}

// Lends perl's generator to a run, and puts its new state back however that ends.
class LentGenerator {
 public:
  LentGenerator(pTHX_ percuda_call& call) : home_(PL_random_state), is_seeded_(PL_srand_called) {
    // Perl seeds it at the first `rand`, which this run may never reach.
    if (!is_seeded_) seedDrand01(static_cast<Rand_seed_t>(seed()));
    start_ = state_ = home_;
    call.generator = &state_;
  }
  LentGenerator(const LentGenerator&) = delete;
  LentGenerator& operator=(const LentGenerator&) = delete;
  ~LentGenerator() {
    home_ = state_;
    is_seeded_ = is_seeded_ || state_ != start_;
  }

 private:
  PL_RANDOM_STATE_TYPE& home_;
  bool& is_seeded_;
  std::uint64_t start_;
  std::uint64_t state_;
};

SV* execute(pTHX_ KernelState& state, Action action, percuda_engine engine, Values values, Output& output) {
  const Binding& binding = state.binding;
  percuda_kernel* kernel = binding.kernel.get();
  const Interruptible interruptible(binding.cancellation.get());
  Arguments arguments(aTHX_ binding, values);
  percuda_call call = arguments.call(engine);
  if (handles_stopping_signal(aTHX)) call.cancellation = binding.cancellation.get();
  if (action == Action::ListCuda) return text_from(aTHX_ percuda_kernel_cuda_source, kernel, call);
  if (action == Action::Explain) return text_from(aTHX_ percuda_kernel_explain, kernel, call);
  if (action == Action::Compile) {
    arguments.checked(percuda_kernel_compile, kernel, &call);
    return &PL_sv_undef;
  }
  if (action == Action::RunForScalar) call.context = PERCUDA_CONTEXT_SCALAR;
  std::optional<LentGenerator> generator;
  if (binding.uses_rand) generator.emplace(aTHX_ call);
  output.connect(call);
  percuda_report report{.struct_size = sizeof(percuda_report)};
  arguments.checked(percuda_kernel_run, kernel, &call, &report);
  const ListHandle returned(report.returned);
  const ListHandle assigned(report.assigned);
  state.last_engine = report.engine;
  if (returned) return arguments.finish_plain(aTHX_ returned.get(), assigned.get());
  arguments.finish_grid(aTHX);
  return &PL_sv_undef;
}

// As `failure_of`, and an error that has no line of its own gets the kernel's.
template <class Body>
SV* failure_at_kernel(pTHX_ const Binding& binding, const Body& body) {
  return failure_of(aTHX_[&] {
    try {
      body();
    } catch (Failure& failure) {
      if (!failure.is_placed) failure.text.insert(0, binding.place + ": ");
      throw;
    }
  });
}

SV* perform_with(pTHX_ SV* holder, KernelState& state, Action action, Values values) {
  percuda_engine engine = PERCUDA_ENGINE_DEFAULT;
  SV* result = nullptr;
  Output output;
  SV* const failure = failure_at_kernel(aTHX_ state.binding, [&] {
    check(percuda_kernel_engine, state.binding.kernel.get(), &engine);
    if (engine == PERCUDA_ENGINE_PERL && is_run(action)) return;
    // The perl engine compiles nothing, but its arguments are checked as the reference engine's are.
    result = execute(aTHX_ state, action, engine == PERCUDA_ENGINE_PERL ? PERCUDA_ENGINE_INTERP : engine,
                     values, output);
  });
  output.finish(aTHX);
  if (failure) die_with(aTHX_ failure);
  if (result) return result;
  result = delegate(aTHX_ "PerlEngine", holder, action, values);
  state.last_engine = engine;
  return result;
}

// Moves the elements of an array that nothing else uses to the stack.
void push_returned(pTHX_ AV* returned) {
  for (SV*& value : elements_of(returned))
    push(aTHX_ value ? sv_2mortal(std::exchange(value, nullptr)) : sv_newmortal());
}

void push_retval(pTHX_ const Binding& binding, Values values, U8 context) {
  if (context == G_VOID) return;
  for (const std::size_t index : binding.retval) {
    push(aTHX_ index < values.argument_count ? sv_mortalcopy_flags(values.all[index], SV_NOSTEAL)
                                             : &PL_sv_undef);
    if (context == G_SCALAR) return;
  }
}

}  // namespace

void call_kernel(pTHX_ SV* holder, Action action, std::span<SV*> arguments, U8 context) {
  SvList list;
  for (SV* argument : arguments) list.append(aTHX_ argument);
  for (SV*& argument : list.view()) argument = without_magic(aTHX_ argument);

  KernelState& state = state_of(aTHX_ holder);
  ensure_bound(aTHX_ holder, state);
  for (const Binding::Variable& variable : state.binding.variables) {
    list.append(aTHX_ without_magic(aTHX_ variable.current(aTHX)));
  }

  const Values values{list.view(), arguments.size()};
  const bool has_ndarray = std::ranges::any_of(values.all, [&](SV* sv) { return is_ndarray(aTHX_ sv); });
  if (action == Action::Run && context != G_LIST) action = Action::RunForScalar;
  SV* result = has_ndarray ? delegate(aTHX_ "PDL", holder, action, values)
                           : perform_with(aTHX_ holder, state, action, values);
  if (!is_run(action)) {
    push(aTHX_ result);
  } else if (!state.binding.is_plain) {
    push_retval(aTHX_ state.binding, values, context);
  } else if (context != G_VOID) {
    push_returned(aTHX_ array_behind(result));
  }
}

SV* perform(pTHX_ SV* holder, Action action, Values values) {
  SvList list;
  for (SV* value : values.all) list.append(aTHX_ value);
  return perform_with(aTHX_ holder, state_of(aTHX_ holder), action, {list.view(), values.argument_count});
}

}  // namespace percuda::perl
