#pragma once

// This process's place in an MPI job. With PERCUDA_MPI set, and under a launcher such as mpirun, rank 0
// leads: it runs the program. Any other rank becomes percudac as soon as the runtime is loaded, and serves.

#include <string_view>

#include "runtime/mpi/world.hpp"
#include "src/support/function_ref.hpp"

namespace percuda::mpi {

// A process that the leader forks or starts is alone.
enum class Role { Alone, Leader, Server };

Role role();
bool is_verbose();

// The servers would wait for ever for a leader that ended by `_exit` or `exec` before it had joined them. So
// each front calls this as early as it can.
void join_if_leading();
// Loads MPI, and waits until every rank has. It is called once in a process.
World& join_world();

// Writes a line to standard error.
void say(std::string_view text);
// For a rank that cannot keep in step with the others. The launcher then ends them too.
[[noreturn]] void end_job(std::string_view why);
// Calls `steps`, which must not fail, as other ranks wait for them.
void in_step(FunctionRef<void()> steps) noexcept;

// MPI's own waits keep a core busy, which another rank's threads could use. These sleep between looks.
void wait_until(FunctionRef<bool()> condition);
void wait_for_all(World& world);

// The leader's text goes to every rank.
void broadcast_text(World& world, std::string& text);

}  // namespace percuda::mpi
