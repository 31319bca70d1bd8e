#pragma once

#include <cstddef>
#include <optional>
#include <unordered_map>
#include <vector>

#include "runtime/heap/text_pool.hpp"
#include "runtime/runner/argument.hpp"
#include "src/specialise/signature.hpp"

namespace percuda::runtime {

// Finds the arrays and hashes in a plain kernel's arguments, and describes them for its signature. Those at
// one place, such as all the rows of a matrix, have one shape.
class Survey {
 public:
  // Either an array or a hash.
  struct Found {
    ListPtr list;
    HashPtr hash;
    std::size_t shape = 0;
    ArrayPtr typed;               // If the list is a copy of this.
    std::size_t row_shape = 0;    // If the list has Rows.
    bool has_only_words = false;  // It has Texts, and none of them looks like a number.
  };

  explicit Survey(TextPool& pool) : pool_(pool) {}

  // Takes a reference, and gives its place among those found.
  std::size_t add(const Argument& reference);
  // That place, for a reference that has been found.
  std::optional<std::size_t> find(const Argument& reference) const;

  const std::vector<Found>& found() const { return found_; }
  const std::vector<ListShape>& shapes() const { return shapes_; }
  // The same, but for what can make no difference to a kernel.
  std::vector<ListShape> shapes_for_signature() const;
  bool has_fraction_in_text() const { return has_fraction_in_text_; }
  std::size_t text_bytes() const { return text_bytes_; }

 private:
  // Where a scalar is: in lists of this shape, and for a hash under this constant key.
  struct Place {
    std::size_t shape;
    std::optional<std::size_t> field;
    int depth;
  };

  std::size_t visit(const Argument& reference, const std::optional<Place>& place);
  std::size_t shape_for(bool is_hash, std::optional<Storage> stored_as, const std::optional<Place>& place,
                        std::string_view host_key = {});
  void note_class(std::size_t shape, const std::string& name);
  void visit_items(const List& list, const Place& place);
  bool visit_texts(const List& list, const Place& place);
  std::size_t visit_rows(const Rows& rows, const Place& place);
  void note_shape(std::size_t shape, const Place& place);
  void note_missing(std::size_t shape, const std::vector<bool>& is_present);
  void note(const Argument& item, const Place& place);
  static void note(const Scalar& scalar, Contents& contents);
  Contents& contents_at(const Place& place);

  TextPool& pool_;
  std::vector<Found> found_;
  std::vector<ListShape> shapes_;
  std::vector<std::string> host_keys_;  // For each shape. The subs and objects of the host have their own.
  std::vector<std::optional<std::size_t>> tagged_;  // Those that have a tag, by that.
  std::unordered_map<const List*, std::size_t> lists_;
  std::unordered_map<const Hash*, std::size_t> hashes_;
  std::unordered_map<const Array*, std::size_t> typed_arrays_;
  bool has_fraction_in_text_ = false;
  std::size_t text_bytes_ = 0;
};

inline bool is_reference(const Argument& value) {
  return !std::holds_alternative<Scalar>(value) && !std::holds_alternative<Text>(value);
}

}  // namespace percuda::runtime
