#pragma once

#include <exception>
#include <set>
#include <vector>

#include "runtime/collective/primitives.hpp"
#include "runtime/loops/compiled_loops.hpp"
#include "runtime/runner/gpu_fallback.hpp"
#include "runtime/runner/runner.hpp"
#include "src/prelude/offer.hpp"
#include "src/support/function_ref.hpp"

namespace percuda::loops {

// A typed array, or a row of one.
struct TypedView {
  runtime::ArrayPtr whole;
  runtime::Shape shape;
  std::size_t offset;  // In bytes.
};

// One call of a plain kernel, as its offers see it. Compiled code cannot pass on an exception, so one is kept
// here.
class LoopCall : public pc::Loops {
 public:
  struct Setting {
    CompiledLoops& compiled;
    const runtime::Specialisation& host;
    const runtime::Call& call;
    const runtime::Interruption& interruption;
    const runtime::CallOptions& options;
    Engine engine;  // As it was asked for.
    std::optional<int> device;
    bool tunes;
  };

  explicit LoopCall(const Setting& setting);

  // Runs the host code, and fills in the engine and the seconds of the report.
  void run(const host::HostKernel& code, runtime::CallReport& report);

  const Setting& setting() const { return setting_; }
  // Nothing unless the operand is a typed array, and it is certain which.
  std::optional<TypedView> view_of(const pc::Operand& operand) const;
  cuda::Device& named_device() const;
  void launch_on_host(runtime::Specialisation& kernel, const runtime::Call& call);
  // False, with nothing changed, if the engine is `auto` and the GPU could not do it.
  bool try_launch(runtime::Specialisation& kernel, const runtime::Call& call, cuda::Device& device);
  // A whole-array operation: on the device, or on the processor if there is none or `auto` cannot use it.
  void run_on(cuda::Device* device, std::span<const runtime::ArrayUse> arrays,
              FunctionRef<void(collective::Place)> work);
  void bring_to_host(runtime::Array& array, runtime::Access access);
  // Runs what reads the array's elements. If they are on a GPU, its time is that of a copy.
  void copy_from(const runtime::Array& array, FunctionRef<void()> copy);
  // Whether the GPU was asked for by name, and has not yet been given many launches that do not repay it.
  bool owes_gpu_a_launch();
  void count_loop() { ++loops_taken_; }

 private:
  void launch_on_gpu(runtime::Specialisation& kernel, const runtime::Call& call, cuda::Device& device);
  static pc::Answer take_offer(pc::Loops& loops, pc::i64 plan) noexcept;
  static bool fetch_array(pc::Loops& loops, pc::i64 array, bool for_writing, pc::Boxed elements) noexcept;
  // Runs `work` for the host code, and gives false if it throws.
  bool serve(FunctionRef<void()> work) noexcept;

  Setting setting_;
  std::vector<pc::Operand> operands_;
  std::exception_ptr thrown_;
  std::set<const runtime::CompiledGrid*> described_;
  std::vector<gpu::Performance> grids_;
  bool has_used_gpu_ = false;
  int idle_launches_ = 0;
  std::size_t loops_taken_ = 0;
  double compile_seconds_ = 0;
  double copy_seconds_ = 0;
};

}  // namespace percuda::loops
