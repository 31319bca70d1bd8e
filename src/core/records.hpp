#pragma once

// Values of a plain kernel that are made of hashes. Each kind is known by a key that no program writes.

#include <string>
#include <string_view>

#include "src/support/source.hpp"

namespace percuda::core {

using namespace std::string_view_literals;

// A cell is a scalar that outlives its scope or has a second name. Its value is under this key.
inline constexpr std::string_view cell_key = "\0SCALAR"sv;
// The cell of a constant, or of a scalar of the caller's, has this key too.
inline constexpr std::string_view fixed_key = "\0FIXED"sv;
// In a kernel that has aliases, those two are the first keys.
inline constexpr std::size_t cell_place = 0;
inline constexpr std::size_t fixed_place = 1;
// A closure that is a value has its number under this key, and what it has captured under others.
inline constexpr std::string_view closure_key = "\0CODE"sv;
// This stands for a caught message that has values in it, as a kernel builds no strings. It is true, and any
// use of its text is refused.
inline constexpr std::string_view message_key = "\0MESSAGE"sv;

// An object has the name of its class under this key, which is none of its `keys`. The Perl module passes
// objects so.
inline constexpr std::string_view class_key = "\0CLASS"sv;

// What `can` gives. It is true, and has no other use.
inline constexpr std::string_view method_key = "\0METHOD"sv;

// An object of the host's that a kernel can only pass back to it has the host's number for it under this key.
inline constexpr std::string_view opaque_key = "\0HOST"sv;
// A sub of the host's that a kernel was lowered for has its own key, so that typing knows which it is.
inline std::string key_of_callback(std::size_t number) {
  return std::string(opaque_key) + std::to_string(number);
}
inline bool is_key_of_host(std::string_view key) { return key.starts_with(opaque_key); }

inline bool is_record_key(std::string_view key) { return key.starts_with('\0'); }

// Throws if a hash with this key is one of these, which mean nothing to the kernel's caller.
void refuse_handing_back(std::string_view key, Span kernel);

}  // namespace percuda::core
