#include "src/lower/frames.hpp"

#include <ranges>
#include <span>

#include "src/lower/lowering.hpp"

namespace percuda::core {

Frames::Frames(Lowering& all) : builder_(all.builder) {}

void Frames::in_scope(const std::function<void()>& build) {
  const std::size_t lexicals = top().lexicals.size();
  const Surroundings outer = top().surroundings;
  build();
  top().lexicals.resize(lexicals);
  top().surroundings = outer;
}

Block Frames::in_branch(const std::function<void()>& build) {
  ++top().branch_depth;
  Block body = builder_.capture([&] { in_scope(build); });
  --top().branch_depth;
  return body;
}

// A part of an expression has no scope of its own: a `my` in it goes on, and is undef if it was skipped.
Block Frames::if_reached(const std::function<void()>& build) {
  const std::size_t known = top().lexicals.size();
  ++top().branch_depth;
  Block body = builder_.capture(build);
  --top().branch_depth;
  for (const auto& [name, meaning] : std::span(top().lexicals).subspan(known)) {
    if (builder_.is_outer(meaning->as<Read>()->variable)) continue;
    builder_.emit(meaning->span, Assign{meaning->as<Read>()->variable, make_undef(meaning->span), true});
  }
  return body;
}

ExprPtr Frames::declare(const std::string& name, const ExprPtr& value, Span span) {
  const VariableId variable = builder_.declare(name);
  builder_.emit(span, Assign{variable, value, true});
  bind(name, make(span, Read{variable}));
  return top().lexicals.back().second;
}

// Null if the name is not bound. $_, and the $::a and $::b of `sort`, are not lexical: a helper sees its
// caller's.
ExprPtr Frames::lexical(const std::string& name) {
  const bool is_dynamic = name == "$_" || name.starts_with("$::");
  for (const Frame& holder : stack_ | std::views::reverse) {
    for (const auto& [bound, meaning] : holder.lexicals | std::views::reverse) {
      if (bound == name) return meaning;
    }
    if (!is_dynamic || !holder.is_inlined) break;
  }
  return nullptr;
}

}  // namespace percuda::core
