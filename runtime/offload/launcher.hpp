#pragma once

#include <set>
#include <vector>

#include "runtime/collective/primitives.hpp"
#include "runtime/gpu/launch_queue.hpp"
#include "runtime/runner/gpu_fallback.hpp"
#include "runtime/runner/runner.hpp"

namespace percuda::offload {

// What one call of a plain kernel was asked for.
struct Setting {
  runtime::Specialisation& host;
  const runtime::Call& call;
  const runtime::Interruption& interruption;
  const runtime::CallOptions& options;
  Engine engine;
  std::optional<int> device;
  bool tunes;
  int earlier_calls;
};

// Runs the parts of a call's offloads, and keeps the account of them. A null device is the processor.
class Launcher {
 public:
  explicit Launcher(const Setting& setting) : setting_(setting) {}

  // `prepare` is shown the kernel just before it runs. False, with nothing changed, if the engine is `auto`
  // and the GPU could not do it. Throws Code::BailOut if the cells race.
  bool launch(runtime::Specialisation& part, const runtime::Call& call, devices::Device* device,
              FunctionRef<void(const runtime::CompiledGrid&)> prepare);
  // A whole-array operation: on the device, or on the processor if `auto` cannot use that.
  void run_on(devices::Device* device, std::span<const runtime::ArrayUse> arrays,
              FunctionRef<void(collective::Place)> work);
  // Runs what may bring elements back from a GPU, and counts that as copying.
  void copying(FunctionRef<void()> copy);
  // These four keep the account of launches that are made elsewhere.
  void uploading(FunctionRef<void()> upload);
  void compiling(FunctionRef<void()> compile);
  void note_launch_on(const devices::Device& device) { used_device_ = &device; }
  void describe(gpu::Performance grid) { grids_.push_back(std::move(grid)); }
  // Brief launches that cannot fail go on while the host prepares the next.
  void leave_unfinished(std::unique_ptr<gpu::LaunchQueue> queue);
  void wait_for_unfinished();

  // Whether the GPU has been used since the last time that this was asked.
  bool take_gpu_use() { return std::exchange(has_just_used_gpu_, false); }
  // `seconds` are those of the whole call.
  void report(double seconds, runtime::CallReport& report);

 private:
  const runtime::CompiledGrid& compiled(runtime::Specialisation& part, const runtime::Call& call,
                                        devices::Device* device);
  void run(runtime::Specialisation& part, const runtime::Call& call, devices::Device* device,
           FunctionRef<void(const runtime::CompiledGrid&)> prepare);

  const Setting& setting_;
  std::set<const runtime::CompiledGrid*> described_;
  std::vector<gpu::Performance> grids_;
  std::vector<std::unique_ptr<gpu::LaunchQueue>> unfinished_;
  const devices::Device* used_device_ = nullptr;
  bool has_just_used_gpu_ = false;
  double compile_seconds_ = 0;
  double copy_seconds_ = 0;
};

}  // namespace percuda::offload
