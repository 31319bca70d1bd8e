#pragma once

#include <type_traits>
#include <utility>

namespace percuda {

template <class Signature>
class FunctionRef;

// A borrowed lambda, for parameters: unlike std::function, it never allocates. It must not outlive the
// lambda.
template <class Result, class... Parameters>
class FunctionRef<Result(Parameters...)> {
 public:
  template <class Callable>
    requires std::is_invocable_r_v<Result, const Callable&, Parameters...>
  FunctionRef(const Callable& callable)
      : callable_(&callable), call_([](const void* erased, Parameters... arguments) -> Result {
          return (*static_cast<const Callable*>(erased))(std::forward<Parameters>(arguments)...);
        }) {}

  Result operator()(Parameters... arguments) const {
    return call_(callable_, std::forward<Parameters>(arguments)...);
  }

 private:
  const void* callable_;
  Result (*call_)(const void*, Parameters...);
};

}  // namespace percuda
