#pragma once

#include <atomic>
#include <deque>
#include <memory>
#include <set>

#include "runtime/interp/interpret.hpp"
#include "runtime/runner/specialisation.hpp"
#include "src/analysis/known_shape.hpp"
#include "src/parallel/parallelise.hpp"

namespace percuda::offload {

// For testing: whether every loop that can run in parallel does, however little that gains.
bool is_eager();
// Likewise: whether the processor runs the launches that are meant for a GPU.
bool mimics_gpu();

// One offload, and all that has been made of it. Threads may share it.
class CompiledOffload {
 public:
  CompiledOffload(parallel::Offload plan, const Signature& signature);

  const parallel::Offload& plan() const { return plan_; }
  // As parallel::work_of, but remembered from call to call.
  ir::Work work_of(const ir::CallShape& call, std::int64_t size);
  // Each run at a time needs its own, and passes it on to the next.
  std::unique_ptr<interp::Script> take_control(const runtime::Interruption& interruption);
  void recycle(std::unique_ptr<interp::Script> control);
  // For extents that 32 bits cannot index, it is another.
  runtime::Specialisation& part(std::size_t number, bool is_small) {
    return parts_[2 * number + (is_small ? 0 : 1)];
  }
  // Of one whose plan is deferred: whether it has been made, and what came of it. That may be null.
  bool is_planned() const { return is_planned_; }
  CompiledOffload* planned();

  // The plan that has taken its place, or else itself.
  CompiledOffload& latest() { return *latest_; }
  // Whether the loop has a plan on these assumptions, which is then the latest.
  bool revise(const parallel::Assumptions& assumed);

  // Where the estimate of its work is a guess: whether that should be tried on a few cells of this launch of
  // its last part, and doing so. That corrects later estimates, and gives the factor by which it has.
  bool needs_probe(const runtime::Call& launch);
  double probe(runtime::Call launch, double cells, const runtime::Interruption& interruption);

  cost::History history;
  std::atomic<double> visits_of_last_call = 1;

 private:
  parallel::Offload plan_;
  Signature signature_;
  std::deque<runtime::Specialisation> parts_;
  threads::ForkSafeMutex planning_;
  std::atomic<bool> is_planned_ = false;
  std::unique_ptr<CompiledOffload> planned_;
  std::atomic<CompiledOffload*> latest_ = this;
  std::vector<std::unique_ptr<CompiledOffload>> revisions_;
  std::vector<parallel::Assumptions> tried_;

  threads::ForkSafeMutex mutex_;  // Guards the rest.
  ir::KnownShape estimated_for_;
  std::int64_t estimated_size_ = 0;
  ir::Work estimate_;
  double correction_ = 1;
  double probed_size_ = 0;  // Of all the arrays then.
  std::unique_ptr<interp::Script> spare_control_;
};

// A plain kernel for one signature, as host code and offloads.
struct CompiledOffloads {
  CompiledOffloads(const ir::Kernel& kernel, const Signature& signature);

  bool is_eager;
  ir::Kernel host;
  std::deque<CompiledOffload> offloads;
  std::set<std::size_t> keepers;  // Those after which lists may stay resident.
  std::size_t most_places = 2;
};

}  // namespace percuda::offload
