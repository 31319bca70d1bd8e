#include "runtime/mpi/server.hpp"

#include <fmt/core.h>

#include <csignal>
#include <map>
#include <numeric>

#include "runtime/cuda/device.hpp"
#include "runtime/mpi/archive.hpp"
#include "runtime/mpi/contribution.hpp"
#include "runtime/mpi/job.hpp"
#include "runtime/opencl/opencl.hpp"
#include "runtime/runner/engine_choice.hpp"

namespace percuda::mpi {
namespace {

std::string_view text_in(runtime::Array& array) { return text_of(array.on_host(runtime::Access::Read)); }

// Every CUDA card gives the same bits. Each OpenCL device has library functions of its own.
std::vector<int> devices_for(const Recipe& recipe) {
  std::vector<int> ordinals(recipe.engine == Engine::Gpu ? cuda::device_count() : 0);
  std::iota(ordinals.begin(), ordinals.end(), 0);
  if (recipe.engine == Engine::Gpu) return ordinals;
  for (int ordinal = 0; const opencl::Description& device : opencl::describe_devices()) {
    if (device.properties.name == recipe.device_name) ordinals.push_back(ordinal);
    ++ordinal;
  }
  return ordinals;
}

// A recipe, and the code that this rank has made of it.
struct ServedGrid {
  explicit ServedGrid(std::string_view bytes) : recipe(decoder.decode<Recipe>(bytes)) {}

  Decoder decoder;
  Recipe recipe;
  std::optional<runtime::EngineKernel> kernel;
};

class Server {
 public:
  explicit Server(World& world) : world_(world) {}

  void serve() {
    while (true) {
      wait_for_all(world_);
      std::string order;
      broadcast_text(world_, order);
      if (order.empty()) return;
      carry_out(Decoder().decode<Order>(order));
    }
  }

 private:
  runtime::ArrayPtr receive(const Parcel& parcel) {
    if (parcel.digest && !parcel.follows) return kept_.at(*parcel.digest);
    auto array = std::make_shared<runtime::Array>(parcel.storage, parcel.shape);
    if (parcel.follows) world_.broadcast(array->on_host(runtime::Access::Overwrite));
    if (parcel.digest) kept_[*parcel.digest] = array;
    return array;
  }

  // The ranks of one machine take its devices in turn, from the leader's on.
  runtime::Target target_for(const Recipe& recipe) const {
    runtime::Target target{.stoppable = recipe.stoppable, .layout = recipe.layout};
    if (recipe.engine == Engine::Cpu) return target;
    const std::vector<int> ordinals = devices_for(recipe);
    if (ordinals.empty()) fail(Code::Unavailable, "it has no device like " + recipe.device_name);
    const auto first = std::ranges::find(ordinals, recipe.device_ordinal) - ordinals.begin();
    target.device =
        runtime::named_device(recipe.engine, ordinals[(first + world_.local_rank()) % ordinals.size()]);
    return target;
  }

  // A rank that lacks the leader's engine takes no share, since another engine might give other bits.
  bool try_to_compile(ServedGrid& grid, const runtime::Call& call, std::uint64_t cells) {
    try {
      if (!grid.kernel) grid.kernel.emplace(grid.recipe.kernel, target_for(grid.recipe));
      grid.kernel->prepare(share_of(call, 0, cells).call());
      return true;
    } catch (const Error& error) {
      if (std::exchange(last_complaint_, error.what()) != error.what())
        say(fmt::format("rank {} takes no share of {}: {}", world_.rank(), grid.recipe.kernel.name,
                        error.what()));
      return false;
    }
  }

  void carry_out(const Order& order) {
    for (const Digest& digest : order.to_forget) {
      kept_.erase(digest);
      grids_.erase(digest);
    }
    std::vector<runtime::ArrayPtr> arrays;
    arrays.reserve(order.parcels.size());
    for (const std::optional<Parcel>& parcel : order.parcels)
      arrays.push_back(parcel ? receive(*parcel) : nullptr);
    const auto pool = arrays.end() - 2;
    ServedGrid& grid =
        grids_.try_emplace(order.parcels.back()->digest.value(), text_in(*arrays.back())).first->second;
    const runtime::Call call{
        .shape = {order.inputs, {order.shapes.begin(), order.shapes.end()}, order.grid, text_in(**pool)},
        .arrays = {arrays.begin(), pool},
        .whole_grid = order.whole_grid,
        .cells_before = order.cells_before};

    Contribution contribution(grid.recipe.kernel, call, order);
    RemoteDealer dealer(world_);
    if (try_to_compile(grid, call, order.bounds[1])) {
      const runtime::Interruption never(nullptr, std::nullopt);
      contribution.run_shares(*grid.kernel, order.bounds, dealer, {never});
    } else {
      dealer.withdraw();
    }
    contribution.collect(world_, order);
  }

  World& world_;
  std::map<Digest, runtime::ArrayPtr> kept_;
  std::map<Digest, ServedGrid> grids_;
  std::string last_complaint_;
};

}  // namespace

bool serve_if_not_leading() {
  join_if_leading();
  if (role() != Role::Server) return false;
  // Launchers pass these on to every rank, and they are meant for the program.
  std::signal(SIGUSR1, SIG_IGN);
  std::signal(SIGUSR2, SIG_IGN);
  World& world = join_world();
  in_step([&] { Server(world).serve(); });
  world.finalise();
  return true;
}

}  // namespace percuda::mpi
