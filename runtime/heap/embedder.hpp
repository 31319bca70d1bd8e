#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "runtime/runner/argument.hpp"

namespace percuda::runtime {

// The perl that has called a plain kernel. It is asked only on the caller's thread.
class Embedder {
 public:
  struct Request {
    std::string_view function;  // Its full name, or "->" and the name of a method.
    bool wants_list = false;
    bool warns = false;  // The caller has warnings on.
    // Numbers, strings, and the embedder's own objects, each a Hash with core::opaque_key.
    std::span<const Argument> arguments;
  };

  // A run starts, which may be the second of one call.
  virtual void begin_run() = 0;
  // Gives values of the same kinds, or throws an Error that has no place yet.
  virtual std::vector<Argument> call(const Request& request) = 0;
  // Its hashes can be given the order of the low bits of these.
  virtual std::uint32_t hash_of(std::string_view key) const = 0;

 protected:
  ~Embedder() = default;
};

}  // namespace percuda::runtime
