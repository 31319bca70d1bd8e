#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <vector>

// What passes between the runtime and libpercuda_mpi.so. The two are built and installed together.
namespace percuda::mpi {

struct Envelope {
  int sender;
  std::int64_t word;
};

struct Gathered {
  std::vector<std::span<const std::byte>> parts;  // By rank.
  std::shared_ptr<const void> memory;
};

// MPI_COMM_WORLD, with rank 0 as the root of every collective. One thread at a time may call. An error of
// MPI's ends the job.
class World {
 public:
  virtual ~World() = default;

  virtual int rank() const = 0;
  virtual int size() const = 0;
  // Among the ranks of this machine.
  virtual int local_rank() const = 0;

  virtual void broadcast(std::span<std::byte> bytes) = 0;
  // The root's bytes become the bitwise or of those of all ranks.
  virtual void reduce_by_or(std::span<std::byte> bytes) = 0;
  // Only the root gets any parts.
  virtual Gathered gather(std::span<const std::byte> own) = 0;
  // Every rank gets it.
  virtual std::uint64_t sum(std::uint64_t own) = 0;
  virtual void send(int receiver, std::int64_t word) = 0;

  // These three do not wait.
  virtual std::optional<Envelope> try_receive() = 0;
  virtual void enter_barrier() = 0;
  virtual bool has_passed_barrier() = 0;

  virtual void finalise() = 0;
};

// The module's one export, which starts MPI. The number changes with this file.
using JoinWorld = World*();
inline constexpr const char* join_symbol = "percuda_join_world_1";

}  // namespace percuda::mpi
