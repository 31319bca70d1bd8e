#include "runtime/heap/tables.hpp"

#include "runtime/heap/survey.hpp"
#include "runtime/values/lists.hpp"
#include "runtime/values/rectangles.hpp"

namespace percuda::runtime {
namespace {

constexpr std::size_t most_table_levels = 8;

[[noreturn]] void refuse_table(const char* problem) {
  fail(Code::Type, std::string("a grid kernel cannot read an array or a hash that ") + problem,
       "make it a rectangle of numbers or of strings, or leave out `size` for a plain kernel");
}

class TableMaker {
 public:
  explicit TableMaker(TextPool& pool) : pool_(pool) {}

  Table make(const Argument& reference) {
    measure(reference, 0);
    for (std::size_t level = 0; level < shape_.size(); ++level) {
      if (is_hash(level)) shape_[level] = static_cast<std::int64_t>(pool_.key_count());
    }
    std::vector<Argument> items(checked_size(Storage::I128, shape_));
    place(reference, 0, 0, items);

    const UntypedArrayPtr flat = to_rectangle(List{std::move(items)});
    if (!flat) refuse_table("mixes fractions with integers past 2**53");
    table_.rectangle = {reshaped(table_.holds_text ? flat->values->converted(Storage::U64) : flat->values),
                        reshaped(flat->defined)};
    return table_;
  }

 private:
  bool is_hash(std::size_t level) const { return (table_.hash_levels >> level & 1) != 0; }

  ArrayPtr reshaped(const ArrayPtr& flat) const {
    if (!flat) return nullptr;
    return std::make_shared<Array>(flat->storage(), shape_,
                                   HostLoan{flat->on_host(Access::Write).data(), true, flat});
  }

  void measure(const Argument& value, std::size_t level) {
    const auto* list = std::get_if<ListPtr>(&value);
    const auto* hash = std::get_if<HashPtr>(&value);
    if (!list && !hash) {
      const auto* text = std::get_if<Text>(&value);
      table_.holds_text |= text && !pool_.as_number(*text);
      return;
    }
    const auto length = static_cast<std::int64_t>(list ? length_of(**list) : 0);
    if (level == shape_.size() && level < most_table_levels) {
      shape_.push_back(length);
      table_.hash_levels |= hash ? 1U << level : 0;
    }
    if (level >= shape_.size() || shape_[level] != length || is_hash(level) != (hash != nullptr))
      refuse_table("is ragged");
    for (std::int64_t at = 0; at < length; ++at) measure(item_of(**list, at), level + 1);
    if (!hash) return;
    for (const auto& [key, entry] : (*hash)->entries) {
      if (const auto* scalar = std::get_if<Scalar>(&entry); scalar && !*scalar)
        refuse_table("has undef as a hash's value");
      pool_.place_of_key(key);
      measure(entry, level + 1);
    }
  }

  // Among strings, a number is its digits.
  Scalar element(const Argument& value) {
    if (is_reference(value)) refuse_table("holds a typed array");
    const auto* text = std::get_if<Text>(&value);
    const Scalar number = text ? pool_.as_number(*text) : std::get<Scalar>(value);
    if (!table_.holds_text || (!text && !number)) return number;
    if (text) return Number::integer(pool_.add(text->bytes));
    if (!number->is_true()) return Number::integer(pool_.add("0"));
    const std::string digits = to_perl_string(*number);
    return Number::integer(number->is_integer() ? pool_.add(digits)
                                                : pool_.add_fraction(digits, number->as_double()));
  }

  void place(const Argument& value, std::size_t level, std::size_t offset, std::vector<Argument>& items) {
    if (level == shape_.size()) {
      items[offset] = element(value);
    } else if (const auto* list = std::get_if<ListPtr>(&value)) {
      for (std::int64_t at = 0; at < shape_[level]; ++at)
        place(item_of(**list, at), level + 1, offset * shape_[level] + at, items);
    } else if (const auto* hash = std::get_if<HashPtr>(&value)) {
      for (const auto& [key, entry] : (*hash)->entries)
        place(entry, level + 1, offset * shape_[level] + pool_.place_of_key(key), items);
    } else {
      refuse_table("is ragged");
    }
  }

  TextPool& pool_;
  Table table_;
  Shape shape_;
};

}  // namespace

Table table_of(const Argument& reference, TextPool& pool) { return TableMaker(pool).make(reference); }

}  // namespace percuda::runtime
