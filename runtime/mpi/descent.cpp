// The mark is a mapping that /proc shows. A variable would not do: perl 5.36 reallocates `environ` behind the
// back of `setenv`, and a script may rebuild it from %ENV.

#include "runtime/mpi/descent.hpp"

#include <fmt/core.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cstdlib>
#include <fstream>
#include <string>

namespace percuda::mpi {
namespace {

constexpr const char* leader_mark = "percuda-rank-0";

// Empty if there is none.
std::string line_about(pid_t process, const char* file_name, std::string_view words) {
  std::ifstream file(fmt::format("/proc/{}/{}", process, file_name));
  std::string line;
  while (std::getline(file, line)) {
    if (line.find(words) != std::string::npos) return line;
  }
  return {};
}

pid_t parent_of(pid_t process) {
  constexpr std::string_view label = "PPid:";
  const std::string line = line_about(process, "status", label);
  return line.empty() ? 0 : std::atoi(&line[label.size()]);
}

}  // namespace

void mark_as_leader() {
  unsetenv("PERCUDA_MPI");  // For a child that outlives its parent.
  const int file = memfd_create(leader_mark, MFD_CLOEXEC);
  if (file < 0) return;
  static_cast<void>(mmap(nullptr, 1, PROT_NONE, MAP_PRIVATE, file, 0));
  close(file);
}

bool descends_from_leader() {
  for (pid_t ancestor = getppid(); ancestor > 0; ancestor = parent_of(ancestor)) {
    if (!line_about(ancestor, "maps", leader_mark).empty()) return true;
  }
  return false;
}

}  // namespace percuda::mpi
