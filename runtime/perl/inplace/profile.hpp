#pragma once

#include "runtime/perl/glue/perl_api.hpp"

namespace percuda::perl::inplace {

// What PERCUDA_REPORT tells: where a program's time went, and what kept it from a faster place.
//
// The end of each iteration reads a coarse clock, which is cheap, and the time since the last reading counts
// for that loop. So a loop's time leaves out its inner loops.
class Profile {
 public:
  // A loop, or the packed calls of a sub.
  struct Entry {
    std::string what;
    std::string place;
    std::string engine;  // Empty for in-place code.
    std::string reason;  // Why it is not packed.
    std::chrono::nanoseconds time{};
    IV count = 0;
    // By the op's name, what perl's messages call it, and its place.
    std::map<std::array<std::string, 3>, IV> left_to_perl;
  };

  // By the op that ends an iteration.
  Entry& loop(OP* end);
  Entry& packed(const std::string& what, const std::string& place, const std::string& engine);
  // How often perl did this op for in-place code.
  IV& times_left_to_perl(pTHX_ OP* op);

  static void end_iteration(Profile* profile, Entry* loop);
  // The time up to here is that of the loops that are running, if there are any.
  void enter_loop(pTHX);
  void note_packed_run(Entry& entry, std::chrono::nanoseconds time);

  // For PerCUDA::Report: a reference to an array of hashes.
  SV* entries(pTHX) const;

 private:
  std::chrono::nanoseconds lap();

  std::unordered_map<const OP*, Entry> loops_;
  std::map<std::array<std::string, 3>, Entry> packed_;
  const std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
  Entry* latest_ = nullptr;
  std::chrono::nanoseconds last_reading_{};
  IV outside_loops_ = 0;
};

}  // namespace percuda::perl::inplace
