#pragma once

#include <string>

#include "src/lower/context.hpp"

namespace percuda::core {

// Lowers `die` and printing, which need no string to be built.
class MessageLowering {
 public:
  explicit MessageLowering(Lowering& all);

  void die(const ast::Call& call, Span span);
  void print(const std::string& name, const ast::Call& call, Span span);
  ExprPtr separator(const std::string& name, const std::string& usual, Span span);

 private:
  // Between the items of a list that is printed. Null stands for no text.
  struct Joint {
    ExprPtr separator;
    ExprPtr gap;  // What goes before the next item.
  };

  void add_to_message(const ast::Expr& part, Die& message);

  void add_to_output(const ast::Expr& part, Joint& joint, Print& output);
  void add_text(const ast::Expr& part, Print& output);
  void add_formatted(const ast::Call& call, Span span, Print& output);
  void add_joined(Pieces pieces, Joint& joint, Span span, Print& output);

  Builder& builder_;
  Frames& frames_;
  Variables& variables_;
  ExpressionLowering& expressions_;
  ListLowering& lists_;
  PieceLists& piece_lists_;
  Iteration& iteration_;
  StringLowering& strings_;
  Exceptions& exceptions_;
};

}  // namespace percuda::core
