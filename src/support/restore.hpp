#pragma once

#include <type_traits>
#include <utility>

namespace percuda {

// Gives a variable another value until the end of the scope.
template <class Value>
class Restore {
 public:
  Restore(Value& variable, std::type_identity_t<Value> meanwhile)
      : variable_(variable), before_(std::exchange(variable, std::move(meanwhile))) {}
  Restore(const Restore&) = delete;
  Restore& operator=(const Restore&) = delete;
  ~Restore() { variable_ = std::move(before_); }

 private:
  Value& variable_;
  Value before_;
};

}  // namespace percuda
