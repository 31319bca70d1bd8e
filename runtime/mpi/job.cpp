#include "runtime/mpi/job.hpp"

#include <dlfcn.h>
#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <csignal>
#include <cstdlib>
#include <cstring>
#include <filesystem>
#include <thread>

#include "runtime/jit/module_file.hpp"
#include "runtime/mpi/descent.hpp"
#include "runtime/mpi/leader.hpp"

namespace percuda::mpi {
namespace {

constexpr const char* module_name = "libpercuda_mpi.so";

struct Membership {
  Role role = Role::Alone;
  int rank = 0;
  pid_t process = 0;
  bool is_verbose = false;
};

constinit Membership membership;

std::string_view variable_text(const char* name) {
  const char* const value = std::getenv(name);
  return value ? value : "";
}

// MPI cannot safely start inside `dlopen`, so the launcher's word is taken for the rank.
std::optional<int> rank_by_launcher() {
  for (const char* const name : {"OMPI_COMM_WORLD_RANK", "PMIX_RANK", "PMI_RANK", "SLURM_PROCID"}) {
    if (const char* const value = std::getenv(name)) return std::atoi(value);
  }
  return std::nullopt;
}

// Keeps the start of MPI from showing in the program.
class Insulation {
 public:
  Insulation() {
    // The threads that MPI starts inherit this mask, and so never run the program's signal handlers.
    sigset_t all;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, &signals_);
    // MPI calls `setenv`, which later frees an array that perl 5.36 would take for its own.
    for (char** variable = environ; variable && *variable; ++variable) copy_.push_back(*variable);
    copy_.push_back(nullptr);
    environ = copy_.data();
  }
  Insulation(const Insulation&) = delete;
  Insulation& operator=(const Insulation&) = delete;
  ~Insulation() {
    environ = environment_;
    pthread_sigmask(SIG_SETMASK, &signals_, nullptr);
  }

 private:
  sigset_t signals_{};
  char** environment_ = environ;
  std::vector<char*> copy_;
};

void become_percudac() {
  const std::optional<std::string> program = jit::find_program_path("percudac");
  if (!program) end_job("percudac, which the other ranks run, is not installed with the library");
  std::error_code ignored;
  if (std::filesystem::equivalent(*program, "/proc/self/exe", ignored)) return;
  execl(program->c_str(), "percudac", nullptr);
  end_job(fmt::format("cannot run {}: {}", *program, std::strerror(errno)));
}

// A library that `dlopen` is still loading is not yet among the program's global symbols.
bool is_loaded_with_program() {
  void* const program = dlopen(nullptr, RTLD_LAZY);
  return program && dlsym(program, "percuda_join_ranks");
}

void take_place() {
  const std::string_view setting = variable_text("PERCUDA_MPI");
  const std::optional<int> rank = setting.empty() || setting == "0" ? std::nullopt : rank_by_launcher();
  if (!rank || descends_from_leader()) return;
  membership = {*rank == 0 ? Role::Leader : Role::Server, *rank, getpid(), setting == "verbose"};
  if (setting != "1" && setting != "verbose")
    end_job(fmt::format("PERCUDA_MPI is '{}', and must be 0, 1 or verbose", setting));
  if (!jit::find_module_path(module_name)) {
    end_job(
        "this PerCUDA was built without MPI; install it with its headers (Debian and Ubuntu: "
        "libopenmpi-dev), and build PerCUDA again");
  }
  if (membership.role == Role::Server) return become_percudac();
  mark_as_leader();
  std::atexit(Leader::dismiss_servers);
  if (is_loaded_with_program()) join_if_leading();
}

// It runs on loading, before the program can have an effect.
[[maybe_unused]] const bool has_taken_place = (take_place(), true);

}  // namespace

Role role() {
  return membership.role != Role::Alone && membership.process == getpid() ? membership.role : Role::Alone;
}

bool is_verbose() { return membership.is_verbose; }

void join_if_leading() { Leader::ranks(); }

World& join_world() {
  const Insulation insulation;
  // The plug-ins of some MPIs look for its symbols among the global ones.
  void* const module =
      dlopen(jit::find_module_path(module_name).value_or("-").c_str(), RTLD_LAZY | RTLD_GLOBAL);
  auto* const join = module ? reinterpret_cast<JoinWorld*>(dlsym(module, join_symbol)) : nullptr;
  if (!join) end_job(fmt::format("MPI could not be loaded ({})", dlerror()));
  World* world = nullptr;
  in_step([&] { world = join(); });
  if (world->rank() != membership.rank)
    end_job("MPI does not know the launcher that started this rank; with srun, give --mpi=pmix");
  return *world;
}

void say(std::string_view text) { std::fputs(fmt::format("percuda: {}\n", text).c_str(), stderr); }

void end_job(std::string_view why) {
  say(fmt::format("rank {} ends the job: {}", membership.rank, why));
  _exit(EXIT_FAILURE);
}

void in_step(FunctionRef<void()> steps) noexcept {
  try {
    steps();
  } catch (const std::bad_alloc&) {
    end_job("out of memory");
  } catch (const std::exception& error) {
    end_job(error.what());
  }
}

// No pause adds more than a small part to the time that has been waited already.
void wait_until(FunctionRef<bool()> condition) {
  using namespace std::chrono_literals;
  using Clock = std::chrono::steady_clock;
  for (const Clock::time_point start = Clock::now(); !condition();) {
    const Clock::duration waited = Clock::now() - start;
    if (waited < 100us) {
      std::this_thread::yield();
    } else {
      std::this_thread::sleep_for(std::min<Clock::duration>(waited / 32, 250us));
    }
  }
}

void wait_for_all(World& world) {
  world.enter_barrier();
  wait_until([&] { return world.has_passed_barrier(); });
}

void broadcast_text(World& world, std::string& text) {
  std::uint64_t size = text.size();
  world.broadcast(std::as_writable_bytes(std::span(&size, 1)));
  text.resize(size);
  world.broadcast(std::as_writable_bytes(std::span(text)));
}

}  // namespace percuda::mpi
