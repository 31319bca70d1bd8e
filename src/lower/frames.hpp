#pragma once

#include <deque>
#include <functional>
#include <string>

#include "src/lower/context.hpp"

namespace percuda::core {

// The calls that are being inlined, the innermost last, and the lexical names of each.
class Frames {
 public:
  explicit Frames(Lowering& all);

  void in_scope(const std::function<void()>& build);
  Block in_branch(const std::function<void()>& build);
  Block if_reached(const std::function<void()>& build);
  void bind(const std::string& name, ExprPtr meaning) {
    top().lexicals.emplace_back(name, std::move(meaning));
  }
  ExprPtr declare(const std::string& name, const ExprPtr& value, Span span);
  ExprPtr lexical(const std::string& name);

  void push(Frame frame) { stack_.push_back(std::move(frame)); }
  void pop() { stack_.pop_back(); }
  Frame& top() { return stack_.back(); }
  const std::deque<Frame>& all() const { return stack_; }
  std::size_t depth() const { return stack_.size(); }
  // Where an error in this code is shown: inside the library, that is the user's call.
  Span shown(Span span) { return top().library_call.value_or(span); }

 private:
  Builder& builder_;

  std::deque<Frame> stack_;
};

}  // namespace percuda::core
