#pragma once

// What a call does once its arguments are bound. Each form of kernel has a class, which compiles all that the
// call needs when it is made.

#include <optional>
#include <span>

#include <atomic>
#include "runtime/runner/replay.hpp"
#include "runtime/runner/runner.hpp"
#include "runtime/runner/specialisations.hpp"

namespace percuda::runtime {

struct CallRequest {
  const Program& program;
  Specialisations& specialisations;
  const CallOptions& options;
  Engine engine;                     // As it was asked for.
  std::atomic<bool>& needs_aliases;  // Once it is set, calls get the program's form with aliases.

  const Settings& settings() const { return program.options().settings; }
  std::optional<int> device() const { return options.device ? options.device : settings().device; }
  bool tunes() const { return settings().tune.value_or(false); }
};

class BoundCall {
 public:
  const ir::Kernel& kernel() const { return specialisation_->kernel(); }
  // If the error is that of a guard, has such calls get a wider form from now on. False if it is none.
  bool widen_after(const Diagnostic& error) const;
  // After a run, even one that failed: moves the caller's generator past the numbers that were drawn.
  void advance_generator() const;

 protected:
  BoundCall(const CallRequest& request, Binding& binding);

  // Work on the caller's stream may still be writing the arguments.
  void wait_for_stream() const;

  const CallRequest& request() const { return request_; }
  Binding& binding() const { return binding_; }
  Specialisation& specialisation() const { return *specialisation_; }
  Call& call() { return call_; }

 private:
  const CallRequest& request_;
  Binding& binding_;
  Specialisation* specialisation_ = nullptr;
  Call call_;
};

class GridCall : public BoundCall {
 public:
  GridCall(const CallRequest& request, Binding& binding);
  void prepare_for(Replay& replay);
  void run(std::span<Argument> arguments, const Interruption& interruption, CallReport& report);

 private:
  // These three are for the device, or with none for the host.
  void compile();
  // Null if it is to be interpreted.
  const CompiledGrid* compiled_form(Specialisation& grid, const Call& values) const;
  void inspect(const Interruption& interruption, CallReport& report);
  // False if the engine is `auto`, and the GPU could not do the work.
  bool try_on_device(FunctionRef<void(const Call&)> work);
  void fall_back();
  void run_on_gpu(const Call& values, const Interruption& interruption, CallReport& report);
  void run_on_host(const Interruption& interruption, CallReport& report);

  devices::Device* device_ = nullptr;
  const CompiledGrid* inspector_ = nullptr;  // If one must run first.
  const CompiledGrid* compiled_ = nullptr;
};

// Its serial code runs on the host with any engine.
class PlainCall : public BoundCall {
 public:
  PlainCall(const CallRequest& request, Binding& binding);
  void prepare_for(Replay& replay);
  void run(std::span<Argument> arguments, const Interruption& interruption, CallReport& report);

 private:
  void run_serially(const Interruption& interruption, CallReport& report);
  void hand_back(std::span<Argument> arguments, CallReport& report);

  const host::HostKernel* host_kernel_ = nullptr;  // Without it, it is interpreted.
};

}  // namespace percuda::runtime
