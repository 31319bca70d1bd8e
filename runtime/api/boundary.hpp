#pragma once

// What every function of the C API does at its edge: no exception leaves, no bad pointer gets in, and
// nothing depends on the state of the caller's thread.

#include <algorithm>
#include <cstddef>
#include <cstring>
#include <string_view>

#include "runtime/include/percuda.h"
#include "runtime/threads/float_mode.hpp"
#include "runtime/threads/stack.hpp"

namespace percuda::api {

// Thrown when a percuda_host returns false.
struct HostFailure {};

// Turns the exception that is being handled into a status and an error.
percuda_status report_current_exception(percuda_error** error) noexcept;

// For a function that recurses over neither text nor data. It is mostly for the CUDA driver's sake.
inline constexpr std::size_t shallow_stack = std::size_t{256} << 10;
inline constexpr std::size_t deep_stack = threads::stack_for_compiling;

// Runs `body` with that much stack and with default arithmetic, whatever the caller's thread has.
template <class Body>
percuda_status guarded(percuda_error** error, std::size_t stack, const Body& body) noexcept {
  const threads::DefaultFloatMode float_mode;
  try {
    threads::with_stack_room(stack, body);
    return PERCUDA_OK;
  } catch (...) {
    return report_current_exception(error);
  }
}

template <class Body>
percuda_status guarded(percuda_error** error, const Body& body) noexcept {
  return guarded(error, shallow_stack, body);
}

// For a handle that holds a tree, whose destructors recurse.
template <class Handle>
void free_tree(Handle* handle) noexcept {
  if (handle && guarded(nullptr, deep_stack, [&] { delete handle; }) != PERCUDA_OK) delete handle;
}

// Throws Code::Argument: "`name` complaint".
[[noreturn]] void refuse(std::string_view name, std::string_view complaint);

template <class Pointee>
Pointee& required(Pointee* pointer, std::string_view name) {
  if (!pointer) refuse(name, "is null");
  return *pointer;
}

// Refuses a struct whose size is unset, or that sets fields which this version does not know.
void check_struct(const std::byte* bytes, std::size_t their_size, std::size_t our_size,
                  std::string_view name);

// The caller's struct, which may come from an older or a newer header. Fields that it lacks are zero.
template <class Struct>
Struct read_struct(const Struct* theirs, std::string_view name) {
  const std::size_t size = required(theirs, name).struct_size;
  if (size == sizeof(Struct)) return *theirs;
  check_struct(reinterpret_cast<const std::byte*>(theirs), size, sizeof(Struct), name);
  Struct ours{};
  std::memcpy(&ours, theirs, std::min(size, sizeof(Struct)));
  return ours;
}

template <class Struct>
void check_output_struct(const Struct* theirs, std::string_view name) {
  if (required(theirs, name).struct_size <= sizeof(std::size_t)) refuse(name, "has no struct_size");
}

// Fills as much of the caller's struct as both versions know.
template <class Struct>
void write_struct(Struct* theirs, Struct ours) {
  ours.struct_size = theirs->struct_size;
  std::memcpy(theirs, &ours, std::min(ours.struct_size, sizeof(Struct)));
}

}  // namespace percuda::api
