#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "src/core/core.hpp"
#include "src/specialise/kind.hpp"
#include "src/specialise/signature.hpp"
#include "src/specialise/specialise.hpp"

namespace percuda::specialise {

// What is known of a kernel's arrays. An array without a type takes the narrowest storage for all that
// is put in it, so this only grows from one round of typing to the next.
class ArrayTable {
 public:
  struct Facts {
    bool is_typed = false;
    bool is_outer = false;
    Sort content = Sort::Nothing;
    std::optional<ir::ArrayId> definedness;
    std::uint32_t hash_levels = 0;  // A bit for each subscript that is a hash's key, from the first.
    bool may_hold_false = false;    // As 0.
  };

  ArrayTable(const core::Kernel& source, ir::Kernel& kernel, Precision precision)
      : source_(source), kernel_(kernel), precision_(precision) {}

  ir::ArrayId add_argument(const std::string& name, std::size_t position, const ArrayArgument& argument,
                           bool is_outer);
  // The one array that a NewArray makes each time it is evaluated.
  ir::ArrayId local_for(const core::Expr& site, const std::string& name);
  ir::ArrayId shared_for(const core::Expr& site, const std::string& name);
  // The array that stands for an argument where it is sampled.
  ir::ArrayId texture_for(ir::ArrayId argument, const MemoryKind& kind);
  ir::ExprPtr text_pool();

  const Facts& operator[](ir::ArrayId id) const { return facts_[ir::index_of(id)]; }
  // The facts of a value that may be any of several arrays, which must then be stored alike.
  const Facts& common(const Kind& array, Span span);
  ir::ArrayType type_of(const Kind& array, Span span);
  ir::ArrayType definedness_type_of(const Kind& array) const;
  Value whole(ir::ArrayId id) const;

  // In a plain kernel, notes that these arrays must come as lists, and refuses the path that needs them to.
  void ask_for_lists(const Kind& array);
  const NeedsLists& needs() const { return needs_; }

  void note_content(const Kind& array, const Kind& content, Span span);
  void note_write(const Kind& array, Span span);
  // Whether anything has been learnt since the last call.
  bool take_growth() { return std::exchange(grew_, false); }

 private:
  ir::ArrayId add(ir::Array array, Facts facts);
  void mark_written(ir::ArrayId id);
  void widen(ir::ArrayId id, Sort content, bool may_be_undef);

  const core::Kernel& source_;
  ir::Kernel& kernel_;
  Precision precision_;
  std::vector<Facts> facts_;
  std::map<const core::Expr*, ir::ArrayId> locals_;
  std::optional<ir::ArrayId> text_pool_;
  NeedsLists needs_;
  bool grew_ = false;
};

}  // namespace percuda::specialise
