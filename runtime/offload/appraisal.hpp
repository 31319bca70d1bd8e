#pragma once

#include "runtime/offload/buffers.hpp"
#include "runtime/offload/compiled_offloads.hpp"
#include "runtime/offload/launcher.hpp"

namespace percuda::offload {

struct Appraisal {
  bool is_wanted = false;
  devices::Device* device = nullptr;  // Null for the processor.
  // If it is not wanted: how many visits like this one the host may make before it asks again.
  double patience = 0;
  bool is_brief = false;               // On the device.
  std::optional<cost::Job> if_longer;  // The job, if more work than was guessed could yet send it to a GPU.
};

// Puts each visit of one call to the cost model.
class Appraiser {
 public:
  Appraiser(const Setting& setting, bool is_eager) : setting_(setting), is_eager_(is_eager) {}

  // Takes nanoseconds. `size` is the host's guess at the iterations.
  bool is_surely_too_short(const parallel::Offload& plan, std::int64_t size) const;
  Appraisal appraise(CompiledOffload& offload, const Buffers& buffers, const std::vector<Scalar>& inputs,
                     std::int64_t size);
  // Whether a nest whose plan is deferred is worth planning, after that many visits like this one.
  Appraisal appraise_planning(CompiledOffload& nest, const Buffers& buffers,
                              const std::vector<Scalar>& inputs, double visits) const;
  // After a probe: where the job is to run now.
  devices::Device* reconsider(CompiledOffload& offload, cost::Job job, double correction) const;
  bool may_use_gpu() const;
  // Of a sort.
  Appraisal appraise(const runtime::Array& values) const;

 private:
  Appraisal appraise_loop(CompiledOffload& offload, cost::Job job);
  Appraisal appraise_time_loop(CompiledOffload& offload, const cost::Job& job);
  bool stays_on_gpu(const cost::Job& job);
  devices::Device* device_for(CompiledOffload& offload, const cost::Job& job) const;
  // Whether the GPU was asked for by name, and has had neither a launch that repays it nor many that do not.
  bool owes_gpu_a_launch() const {
    return runs_on_device(setting_.engine) && idle_launches_ < cost::most_idle_launches;
  }

  const Setting& setting_;
  bool is_eager_;
  int idle_launches_ = 0;
  double lost_on_gpu_ = 0;  // The seconds that the host would have saved, since the GPU last gained any.
};

}  // namespace percuda::offload
