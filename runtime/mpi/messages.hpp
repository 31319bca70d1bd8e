#pragma once

// One launch on all ranks, step by step:
//
//   1. The leader broadcasts an Order, and then those of its parcels that the servers lack.
//   2. Each rank takes shares until none is left (dealing.hpp), and runs them on its own copies of the arrays
//      that the grid writes.
//   3. The leader gathers a Report from each.
//   4. For each array that cells store into, the leader collects the bits that have changed (changes.hpp).

#include <array>

#include "runtime/array/array.hpp"
#include "runtime/cpu/cpu_kernel.hpp"
#include "src/driver/options.hpp"
#include "src/support/channel.hpp"

namespace percuda::mpi {

using Digest = std::array<std::uint64_t, 2>;

// What a server needs in order to compile a grid for its own processor or GPU.
struct Recipe {
  ir::Kernel kernel;  // Over a box.
  cpu::Layout layout;
  bool stoppable = false;
  Engine engine = Engine::Cpu;
  std::string device_name;  // These two are of the leader's device, if it has one.
  int device_ordinal = 0;
};

// An array on its way to the servers.
struct Parcel {
  Storage storage{};
  runtime::Shape shape;
  bool follows = false;
  std::optional<Digest> digest;  // If servers keep it.

  bool is_all_zeros() const { return !follows && !digest; }
};

struct Order {
  // By the kernel's array, with nothing for its own; then the pool of strings, and then the Recipe.
  std::vector<std::optional<Parcel>> parcels;
  std::vector<Digest> to_forget;
  std::vector<Scalar> inputs;
  std::vector<runtime::Shape> shapes;
  runtime::Shape grid;
  runtime::Shape whole_grid;  // These two are as in a Call.
  std::uint64_t cells_before = 0;
  std::vector<std::uint64_t> bounds;  // The first cell of each share, and then the end of the last.
};

struct Printed {
  std::int64_t share = 0;
  Channel channel{};
  std::string text;
};

struct Failure {
  std::int64_t share = 0;
  Diagnostic error;
};

struct Report {
  std::int64_t shares = 0;
  double seconds = 0;
  double movement = 0;  // The sum, over its shares, of the most that each moved one of the `wide_totals`.
  std::optional<Failure> failure;
  std::vector<Printed> printed;
  std::vector<std::string> updated;  // By array: the rank's copy of one that cells update.
};

}  // namespace percuda::mpi
