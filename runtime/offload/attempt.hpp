#pragma once

#include "runtime/offload/backlog.hpp"
#include "runtime/offload/sorting.hpp"

namespace percuda::offload {

// One run of an offload's control code. It keeps what the serial loop needs to start again. If its cells
// prove to be long, it changes the appraisal.
class Attempt {
 public:
  Attempt(const Setting& setting, Launcher& launcher, const Appraiser& appraiser, CompiledOffload& offload,
          Buffers& buffers, Appraisal& appraisal);

  // False, with nothing changed that matters, if the serial loop must run. Throws the loop's own error if
  // that is known and the serial loop cannot start again.
  bool run(const std::vector<Scalar>& inputs);
  std::span<const pc::Boxed> results() const { return results_; }
  // Why the serial loop must run, if it is for a guess.
  Guess failed_guess() const { return failed_guess_; }

 private:
  using Operands = std::span<const Number>;

  Number perform(ir::Routine routine, Operands operands);
  void start_backlog(const std::vector<Scalar>& inputs);
  bool may_leave_unfinished() const;
  bool must_wait_for_parts(ir::Routine routine, ir::ArrayId array) const;
  void launch(std::size_t number, Operands inputs);
  void reconsider_device();
  void launch_and_wait(const PartCall& launch);
  void prepare_to_launch(std::size_t number, const runtime::CompiledGrid& grid);
  Number scan(Operands operands);
  // Before a typed array is changed in place.
  void prepare_to_write(ir::ArrayId array, bool may_fail, bool may_bail_out);
  bool may_run_serially(Code after) const;

  const Setting& setting_;
  Launcher& launcher_;
  const Appraiser& appraiser_;
  CompiledOffload& offload_;
  const parallel::Offload& plan_;
  Buffers& buffers_;
  Appraisal& appraisal_;
  devices::Device* device_;
  std::vector<pc::Boxed> results_;
  std::vector<std::pair<runtime::ArrayPtr, runtime::ArrayPtr>> backups_;
  bool has_changed_for_good_ = false;
  Guess failed_guess_ = Guess::None;
  PartCall latest_;  // Kept to spare each launch its allocations.
  std::optional<Backlog> backlog_;
};

}  // namespace percuda::offload
