#pragma once

#include "runtime/api/handles.hpp"
#include "runtime/perl/glue/data_facts.hpp"
#include "runtime/perl/glue/guests.hpp"

namespace percuda::perl {

using runtime::Argument;

// The way from an argument to a value inside it, for messages.
struct Path {
  const Path* parent = nullptr;
  // The key of a hash. With no parent, a name such as "$in" or "%code", or nothing for an element of `@_`.
  std::string_view name;
  std::optional<std::size_t> index;
  int depth = 0;

  Path at(std::size_t place) const { return {this, {}, place, depth + 1}; }
  Path under(std::string_view key) const { return {this, key, std::nullopt, depth + 1}; }
  const Path& root() const { return parent ? parent->root() : *this; }
  std::string text() const;  // "$in->[2]{mass}"
};

// A Perl array, a hash or the body of a PerCUDA::Array, with the value that stands for it in a call.
struct Original {
  HeldSv body;
  Argument value;
  const Path* root = nullptr;
  DataUse use;
  runtime::Bulk<HeldSv> rows;  // Their bodies, if the value has runtime::Rows.
  bool is_being_read = false;
  bool was_read = false;
  bool has_read_only_part = false;
  bool has_match_position = false;
  bool shares_an_element = false;
  bool has_held_element = false;  // Something else refers to it too, or it is a weak reference.
};

// Copies as much of Perl's data as a kernel uses. What is reached twice is copied once.
class DataReader {
 public:
  // In a transaction perl can still run the call, so whatever a kernel might not treat just as perl does is
  // refused.
  // `facts` is null for a grid kernel.
  DataReader(const DataFacts* facts, Guests guests, bool is_transaction);
  DataReader(const DataReader&) = delete;
  DataReader& operator=(const DataReader&) = delete;
  ~DataReader();

  // `path` has no parent. The result is good while this reader and `sv` are. It runs no Perl code.
  percuda_value read_argument(pTHX_ SV* sv, const Path& path, DataUse use);
  // For what is no reference.
  static Argument read_scalar(pTHX_ SV* sv, const Path& path, bool stays_text = true);
  // After the last argument.
  void check_nesting() const;

  const std::vector<Original>& originals() const { return originals_; }
  std::span<const Field> fields() const { return fields_; }
  // Those that it began with, and then any others that it has found.
  const Guests& guests() const { return guests_; }
  // The record that stands for an object that the kernel cannot look into, and the other way round.
  runtime::HashPtr add_opaque(pTHX_ SV* body);
  bool has_opaques() const { return !opaques_.empty(); }
  SV* opaque_behind(const runtime::Hash& record) const;
  // What an array or a hash that has a tag stands for.
  SV* body_of(std::size_t tag, std::size_t row) const {
    const Original& original = originals_[tag - 1];
    return (row == 0 ? original.body : original.rows[row - 1]).get();
  }
  // The one that has the scalar as an element, or null. Only for a scalar that has another owner too.
  const Original* holder_of(const SV* scalar) const;
  // Whether dropping a reference could run a destructor, or clear a weak reference.
  bool minds_lifetimes() const { return minds_lifetimes_; }
  // If not, the kernel may have had a number in place of a string that looks like it.
  bool keeps_strings() const { return is_transaction_; }
  bool has_typed_array() const { return has_typed_array_; }
  std::size_t scalar_count() const { return scalar_count_; }

 private:
  Argument read_value(pTHX_ SV* sv, const Path& path, DataUse use);
  // These two are for an element that is ordinary, and no reference.
  static Scalar number_in_cell(const SV* cell) {
    if (SvPOK(cell) || !SvNIOK(cell)) return std::nullopt;
    return SvIOK(cell) ? Number::integer(SvIVX(cell)) : Number::fraction(SvNVX(cell));
  }
  Argument read_cell(pTHX_ SV* cell, const Path& path) {
    const Scalar number = number_in_cell(cell);
    return number ? Argument{number} : read_value(aTHX_ cell, path, {});
  }
  Argument read_reference(pTHX_ SV* reference, const Path& path, DataUse use);
  Argument read_element(pTHX_ SV* element, const Path& path, std::size_t holder);
  void note_held(const SV* element, std::size_t holder);
  bool is_opaque(pTHX_ SV* reference) const;
  runtime::HashPtr record_for(pTHX_ SV* reference, const Path& path);
  Argument first_value(pTHX_ SV* reference, const Path& path, bool is_record);
  void check_object(pTHX_ SV* reference, const Path& path, DataUse use);
  int height_of(const Argument& value, int depth, std::vector<int>& heights) const;
  void read_contents(pTHX_ const Path& path, std::size_t number);
  void read_array(pTHX_ AV* array, const Path& path, std::size_t number);
  bool read_texts(std::span<SV*> elements, std::size_t number);
  void read_hash(pTHX_ HV* hash, const Path& path, std::size_t number);

  // read_rows.cpp. These give false if the elements cannot be Rows.
  bool read_rows(pTHX_ std::span<SV*> elements, const Path& path, std::size_t number);
  bool read_array_rows(pTHX_ std::span<SV*> elements, const Path& path, runtime::Rows& rows);
  bool read_records(pTHX_ std::span<SV*> elements, const Path& path, runtime::Rows& rows);

  const DataFacts* facts_;
  std::span<const Field> fields_;
  Guests guests_;
  std::vector<HeldSv> opaques_;
  bool is_transaction_;
  bool knows_classes_;
  std::vector<Original> originals_;

  // Only for values with more than one owner: the number of the original that each is, or was found in.
  std::unordered_map<const SV*, std::size_t> numbers_;
  const HV* last_class_ = nullptr;
  bool has_typed_array_ = false;
  bool has_sharing_ = false;
  bool minds_lifetimes_ = false;
  std::size_t scalar_count_ = 0;

  // What the values of the arguments point to.
  std::forward_list<Path> roots_;
  std::forward_list<percuda_list> lists_;
  std::forward_list<percuda_hash> hashes_;
};

}  // namespace percuda::perl
