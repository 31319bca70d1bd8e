#pragma once

#include <exception>
#include <vector>

#include "runtime/offload/appraisal.hpp"
#include "src/parallel/list_requests.hpp"
#include "src/prelude/offload.hpp"

namespace percuda::offload {

// Answers the requests of one call of a plain kernel. Compiled code cannot pass on an exception, so one is
// kept here.
class OffloadCall : public pc::Offloads {
 public:
  OffloadCall(const Setting& setting, CompiledOffloads& compiled);

  // Runs the host code, and fills in the engine and the seconds of the report.
  void run(const host::HostKernel& code, runtime::CallReport& report);

 private:
  struct Site {
    double credit = 0;
    PackedEarlier packed;
    ResidentLists* residents = nullptr;  // If it may use them.
  };

  // How a visit has ended.
  struct Outcome {
    pc::i64 answer = 0;
    bool has_failed = false;
    std::optional<parallel::Assumptions> revision;  // With which it might not.
  };

  static pc::i64 take_request(pc::Offloads& offloads, pc::i64 number, pc::i64 size) noexcept;
  static bool fetch_array(pc::Offloads& offloads, pc::i64 array, bool for_writing,
                          pc::Boxed elements) noexcept;
  // Runs `work` for the host code, and gives false if it throws.
  bool serve(FunctionRef<void()> work) noexcept;
  pc::i64 answer(CompiledOffload& wanted, Site& site, std::int64_t size);
  pc::i64 answer(parallel::ListRequest request, const pc::List* list);
  pc::i64 answer_for_nest(CompiledOffload& nest, Site& site, std::int64_t size);
  Outcome visit(CompiledOffload& wanted, Site& site, std::int64_t size);
  static Outcome find_keys_and_run(Buffers& buffers, FunctionRef<Outcome()> run);
  std::vector<pc::Boxed> operands_of(const parallel::Offload& plan) const;
  static pc::i64 decline(Site& site, std::int64_t size, double most_credit);

  Setting setting_;
  CompiledOffloads& compiled_;
  Launcher launcher_{setting_};
  Appraiser appraiser_;
  std::vector<pc::Boxed> places_;
  std::vector<Site> sites_;
  ResidentLists residents_;
  std::exception_ptr thrown_;
  std::size_t loops_taken_ = 0;
};

}  // namespace percuda::offload
