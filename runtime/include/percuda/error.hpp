// Errors, and calls of the C functions that throw them. Include percuda.hpp, and not this file.
#pragma once

#include <memory>
#include <stdexcept>
#include <string_view>
#include <utility>

#include "../percuda.h"

namespace percuda {
inline namespace v1 {

// `what` is the whole report, with the Perl line and a caret.
class Error : public std::runtime_error {
 public:
  // Takes the error over.
  explicit Error(percuda_error* error) : Error(std::shared_ptr<percuda_error>(error, percuda_error_free)) {}

  percuda_status status() const noexcept { return percuda_error_status(error_.get()); }
  std::string_view message() const noexcept { return percuda_error_message(error_.get()); }
  // The place in the Perl text, or 0.
  int line() const noexcept { return percuda_error_line(error_.get()); }
  int column() const noexcept { return percuda_error_column(error_.get()); }

 private:
  explicit Error(std::shared_ptr<percuda_error> error)
      : std::runtime_error(percuda_error_text(error.get())), error_(std::move(error)) {}

  std::shared_ptr<percuda_error> error_;
};

namespace detail {

template <auto Free>
struct Freeing {
  void operator()(auto* handle) const { Free(handle); }
};

template <class Function, class... Arguments>
void call(Function function, Arguments... arguments) {
  percuda_error* error = nullptr;
  if (function(arguments..., &error) != PERCUDA_OK) throw Error(error);
}

// For a function whose last argument before the error is a pointer to fill in.
template <class Made, class Function, class... Arguments>
Made* make(Function function, Arguments... arguments) {
  Made* made = nullptr;
  call(function, arguments..., &made);
  return made;
}

}  // namespace detail

}  // namespace v1
}  // namespace percuda
