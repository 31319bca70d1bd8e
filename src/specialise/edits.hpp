#pragma once

#include <functional>

#include "src/specialise/context.hpp"

namespace percuda::specialise {

// Types what changes a whole list.
class EditTyping {
 public:
  explicit EditTyping(Typing& all);

  void edit(const core::Edit& edit, Span span);
  void for_each_index(const ir::ExprPtr& first, const ir::ExprPtr& end,
                      const std::function<void(const ir::ExprPtr&)>& trip);

 private:
  void add_from_hash(const Value& list, const core::Edit& edit);
  void ask_host(const Value& results, const core::Edit& edit);
  void delete_entry(const Value& hash, const core::Expr& key);
  Value list_to_read(const core::Expr& expr);
  void refill(const Value& typed, const core::Edit& edit, Span span);
  void insert(const Value& list, const core::Edit& edit, Span span);

  const core::Kernel& source_;
  const Signature& signature_;
  ir::Kernel& kernel_;
  Writer& writer_;
  Arithmetic& arithmetic_;
  ArrayTable& arrays_;
  ListTable& lists_;
  Strings& strings_;
  Effects& effects_;
  Variables& variables_;
  ValueTyping& values_;
  Coercions& coercions_;
  ElementTyping& elements_;
  ListTyping& items_;
  AliasGuards& aliases_;
  CellTyping& cells_;
  RecordTyping& records_;
};

}  // namespace percuda::specialise
