#pragma once

#include <cstdint>

namespace percuda::syntax {

// In bytes. What follows `__END__` or `__DATA__` is never read, and does not count.
inline constexpr std::uint32_t size_limit = 16 << 20;

// These bound the recursion of the parser, and of every later walk over the tree.
inline constexpr int nesting_limit = 200;
inline constexpr int height_limit = 500;

}  // namespace percuda::syntax
