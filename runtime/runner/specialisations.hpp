#pragma once

#include <cstddef>
#include <deque>
#include <utility>
#include <vector>

#include "runtime/runner/binding.hpp"
#include "runtime/runner/specialisation.hpp"
#include "runtime/threads/fork_safe.hpp"
#include "src/specialise/specialise.hpp"

namespace percuda::runtime {

// A program's kernel for each signature that it has been called with. Threads may share it.
class Specialisations {
 public:
  // Each keeps its code for as long as the kernel lives.
  static constexpr std::size_t default_limit = 4096;

  explicit Specialisations(const Program& program, std::size_t limit = default_limit)
      : program_(program), limit_(limit) {}

  // The binding's signature may change on the way.
  Specialisation& find_or_make(Binding& binding);
  // After a run with this signature has failed: if that was a guard, calls with it now get a wider form.
  bool widen(const Signature& signature, const Diagnostic& error);

 private:
  void require_room() const;

  const Program& program_;
  std::size_t limit_;
  threads::ForkSafeMutex mutex_;
  std::deque<Specialisation> made_;
  std::vector<std::pair<Signature, NeedsLists>> needs_;
  std::vector<std::pair<Signature, Widening>> wider_;
};

}  // namespace percuda::runtime
