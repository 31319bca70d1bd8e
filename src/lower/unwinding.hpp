#pragma once

#include <functional>

#include "src/lower/builder.hpp"

namespace percuda::core {

// Has what `clean_up` emits run on every way out of the code but its end. A `die` counts only if it
// `is_caught`.
void clean_up_at_exits(Builder& builder, Block& code, bool is_caught, const std::function<void()>& clean_up);

// Replaces each `die` of the program with what `handle` emits. Other errors end the kernel, as perl must meet
// them.
void catch_deaths(Builder& builder, Block& code, const std::function<void(const Die&, Span)>& handle);

}  // namespace percuda::core
