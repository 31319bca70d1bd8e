#pragma once

#include <array>
#include "src/parallel/draft.hpp"
#include "src/parallel/lists/boxes.hpp"

namespace percuda::parallel {

// Lists of any shape in three arrays, as `ListImage` describes them. A reference is the slot of a header.
class FlatMemory {
 public:
  FlatMemory(const FlatMemory&) = delete;
  FlatMemory& operator=(const FlatMemory&) = delete;
  virtual ~FlatMemory() = default;

  ExprPtr length(const ExprPtr& list) const { return slot_in(word_at(list)); }
  virtual ExprPtr slot_of(const ExprPtr& list, const ExprPtr& index) const = 0;
  // An item that is not boxed.
  ExprPtr item_at(const ExprPtr& slot, Holds holds) const;
  BoxParts box_at(const ExprPtr& slot) const;

  // A box has the slot with a bias, so that it equals no number and no reference into other memory.
  ExprPtr bits_of(const ExprPtr& list) const;
  static ExprPtr list_in(const BoxParts& box);

 protected:
  FlatMemory(ir::Kernel& kernel, std::array<ArrayId, 3> planes, std::int64_t bias)
      : kernel_(kernel), planes_(planes), bias_(bias) {}

  static ExprPtr slot_in(const ExprPtr& word) { return ir::with_range(word, {0, ListImage::most_slots}); }
  ExprPtr plane(ListImage::Plane which) const {
    return ir::whole_array(kernel_, planes_.at(ir::index_of(which)));
  }
  ExprPtr word_at(const ExprPtr& slot) const {
    return ir::apply(Op::Load, {plane(ListImage::Plane::Words), slot});
  }
  ir::Kernel& kernel() const { return kernel_; }

 private:
  ir::Kernel& kernel_;
  std::array<ArrayId, 3> planes_;
  std::int64_t bias_;
};

// A copy of the shared lists that the loop only reads.
class ImageMemory final : public FlatMemory {
 public:
  explicit ImageMemory(Draft& draft);

  ExprPtr slot_of(const ExprPtr& list, const ExprPtr& index) const override {
    return plus(plus(list, word(1)), index);
  }
  BoxParts root(const ListPath& path);
  ExprPtr tag_of(const ExprPtr& list) const { return box_at(list).tag; }
  ExprPtr key_count(const ExprPtr& hash) const;
  ExprPtr place_of_key(const ExprPtr& pool, const ExprPtr& hash, const ExprPtr& key) const;

 private:
  Draft& draft_;
};

// The lists that one iteration makes. A header has the length, the first item's slot and the room from there.
// Only a return from a recursive call frees any before the next iteration. Operands are variables or
// constants.
class Arena final : public FlatMemory {
 public:
  // What a class of lists holds.
  struct Items {
    Holds holds;
    bool is_hash;
  };

  explicit Arena(Draft& draft);

  ExprPtr slot_of(const ExprPtr& list, const ExprPtr& index) const override {
    return plus(field(list, first_field), index);
  }
  Block reset(Span span) const;
  bool is_used_by(const Stmt& stmt) const;

  Block make(VariableId list, const ExprPtr& length, Items items, Span span) const;
  Block resize(const ExprPtr& list, const ExprPtr& length, Items items, Span span) const;
  // Leaves the new item to be stored.
  Block lengthen(const ExprPtr& list, Items items, Span span) const;
  Block drop_end(const ExprPtr& list, bool is_first, Span span) const;
  Stmt store(const ExprPtr& slot, const ExprPtr& item, Span span) const;
  Block store(const ExprPtr& slot, const BoxParts& item, Span span) const;

 private:
  static constexpr int length_field = 0;
  static constexpr int first_field = 1;
  static constexpr int room_field = 2;
  static constexpr int header_slots = 3;

  Arena(Draft& draft, std::array<ArrayId, 3> planes);
  ExprPtr field(const ExprPtr& list, int which) const { return slot_in(word_at(plus(list, word(which)))); }
  Stmt set_field(const ExprPtr& list, int which, const ExprPtr& value, Span span) const {
    return store(plus(list, word(which)), value, span);
  }
  ExprPtr allocate(const ExprPtr& count, Block& code, Span span) const;
  Stmt reserve(const ExprPtr& list, const ExprPtr& length, Items items, Span span) const;

  VariableId top_;
  Draft::ArenaMarks marks_;
  ExprPtr capacity_;
};

}  // namespace percuda::parallel
