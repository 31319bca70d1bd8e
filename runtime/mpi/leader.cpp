#include "runtime/mpi/leader.hpp"

#include <cstdlib>
#include <future>

#include "runtime/mpi/archive.hpp"
#include "runtime/mpi/job.hpp"
#include "runtime/offload/compiled_offloads.hpp"
#include "runtime/threads/workers.hpp"

namespace percuda::mpi {

Leader& Leader::get() {
  static auto* const leader = [] {
    auto* const joined = new Leader(join_world());
    std::atexit(dismiss_servers);  // Once more, so that it comes before the exit handlers of MPI's libraries.
    return joined;
  }();
  return *leader;
}

int Leader::ranks() { return role() == Role::Leader ? get().world_.size() : 1; }

Leader::Lease Leader::try_lease() {
  return {get().is_leased_.exchange(true) ? nullptr : &get(),
          [](Leader* leader) { leader->is_leased_ = false; }};
}

// A program that exits in the middle of a launch leaves it to the launcher to end the other ranks.
void Leader::dismiss_servers() {
  if (role() != Role::Leader || get().is_leased_.exchange(true)) return;
  get().call_servers("");
  get().world_.finalise();
}

void Leader::call_servers(std::string order) {
  wait_for_all(world_);
  broadcast_text(world_, order);
}

std::exception_ptr Leader::run_shares(const Order& order, const runtime::EngineKernel& kernel,
                                      Contribution& own, const runtime::Launch& launch) {
  Dealer dealer(std::ssize(order.bounds) - 1);
  const auto dealing = std::make_shared<std::packaged_task<void()>>([&] { dealer.deal_to_servers(world_); });
  std::future<void> dealt = dealing->get_future();
  if (!threads::start_thread([dealing] { (*dealing)(); })) end_job("the system refuses a thread");
  // In a test the leader would be through a short loop before any server had begun.
  if (offload::is_eager()) wait_until([&] { return dealer.has_dealt(); });
  std::exception_ptr thrown;
  try {
    own.run_shares(kernel, order.bounds, dealer, launch);
    while (dealt.wait_for(std::chrono::milliseconds(1)) != std::future_status::ready)
      launch.interruption.check(kernel.kernel().span);
  } catch (...) {
    thrown = std::current_exception();
    dealer.end_at(0);
  }
  dealt.get();
  return thrown;
}

std::vector<Report> Leader::launch(Order& order, std::span<const runtime::ArrayPtr> arrays,
                                   const runtime::EngineKernel& kernel, Contribution& own,
                                   const runtime::Launch& launch) {
  std::exception_ptr thrown;
  std::vector<Report> reports;
  in_step([&] {
    ledger_.enter(order);
    call_servers(Encoder::encode(order));
    for (std::size_t at = 0; at < arrays.size(); ++at) {
      if (arrays[at] && order.parcels[at]->follows)
        world_.broadcast(arrays[at]->on_host(runtime::Access::Read));
    }
    thrown = run_shares(order, kernel, own, launch);
    reports = own.collect(world_, order);
  });
  if (thrown) std::rethrow_exception(thrown);
  return reports;
}

}  // namespace percuda::mpi
