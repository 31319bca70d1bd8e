#pragma once

// Going through Perl's data on the library's threads, while perl waits. A step may use Perl's macros, but
// none of its functions, and must not throw.

#include "runtime/api/perl_host.hpp"
#include "runtime/perl/glue/perl_api.hpp"

namespace percuda::perl {

// These repay a thread.
inline constexpr std::int64_t scalars_of_chunk = 1 << 13;
inline constexpr std::int64_t rows_of_chunk = 1 << 10;

template <class Test>
bool holds_for_all(std::size_t total, std::int64_t grain, const Test& test) {
  return threads::holds_for_all(static_cast<std::int64_t>(total), grain, test,
                                percuda_private_for_each_chunk);
}

template <class Visit>
void for_each_index(std::size_t total, std::int64_t grain, const Visit& visit) {
  threads::for_each_index(static_cast<std::int64_t>(total), grain, visit, percuda_private_for_each_chunk);
}

}  // namespace percuda::perl
