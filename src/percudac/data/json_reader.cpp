// The only file that includes the JSON library, which is slow to compile.

#include <fmt/core.h>

#include "src/percudac/data/array_builder.hpp"
#include "src/percudac/data/json.hpp"
#include "src/percudac/data/json_data_reader.hpp"
#include "src/support/diagnostic.hpp"
#include "src/support/text.hpp"

namespace percuda::cli {
namespace {

using nlohmann::json;

// Takes the parser's events, so that a large file never becomes a tree. The first row to end at a depth
// fixes the length of all the others there.
class JsonArrayReader final : public JsonReader {
 public:
  bool string(std::string& text) override {
    const std::optional<Number> number = parse_number(text);
    if (!number) fail(Code::Data, fmt::format("{} is the string {}, not a number", element(), excerpt(text)));
    return add(number);
  }

  bool start_object(std::size_t /*size*/) override {
    fail(Code::Data, fmt::format("{} is a JSON object, not a number or an array", element()),
         "pass the array itself, such as [1,2,3]");
  }
  bool key(std::string& /*name*/) override { return false; }
  bool end_object() override { return false; }

  bool start_array(std::size_t /*size*/) override {
    if (position_.size() == shape_.size()) {
      if (scalars_.size() > 0) fail_mixed_depth("an array", "a number");
      if (shape_.size() == greatest_rank) {
        fail(Code::Data, fmt::format("the arrays are nested more than {} deep", greatest_rank));
      }
      shape_.push_back(unknown_length);
    }
    position_.push_back(0);
    return true;
  }

  bool end_array() override {
    const std::int64_t length = position_.back();
    position_.pop_back();
    std::int64_t& extent = shape_[position_.size()];
    if (extent == unknown_length) extent = length;
    if (extent != length) {
      fail(Code::Data,
           fmt::format("ragged rows: row {} has {}, but row {} has {}", subscripts(),
                       counted(length, "element"), first_subscripts(), extent),
           "give every row the same length");
    }
    return step();
  }

  Argument finish(std::optional<Storage> type) const {
    if (!shape_.empty()) return scalars_.finish(shape_, type);
    return type ? stored_scalar(*type, last_) : last_;
  }

 private:
  static constexpr std::int64_t unknown_length = -1;

  bool add(const Scalar& scalar) override {
    if (position_.size() != shape_.size()) fail_mixed_depth(scalar ? "a number" : "null", "an array");
    scalars_.add(scalar);
    last_ = scalar;
    return step();
  }

  bool step() {
    if (!position_.empty()) ++position_.back();
    return true;
  }

  std::string subscripts() const {
    std::string text;
    for (const std::int64_t subscript : position_) text += fmt::format("[{}]", subscript);
    return text;
  }

  std::string first_subscripts() const { return subscripts_text(Shape(position_.size(), 1), 0); }
  std::string element() const { return position_.empty() ? "the value" : "element " + subscripts(); }

  [[noreturn]] void fail_mixed_depth(std::string_view found, std::string_view before) const {
    fail(Code::Data, fmt::format("mixed depth: {} is {}, but an earlier one is {}", element(), found, before),
         "nest every row equally deep");
  }

  Shape shape_;
  Shape position_;  // The subscripts of what comes next.
  ArrayBuilder scalars_;
  Scalar last_;
};

template <class Reader>
Reader parsed_by(std::string_view text) {
  Reader reader;
  json::sax_parse(text.begin(), text.end(), &reader);
  return reader;
}

}  // namespace

Argument read_json(std::string_view text, const Expected& expected) {
  const Takes takes = expected.type ? Takes::OnlyNumbers : expected.takes;
  const bool has_text = text.find_first_of("{\"") != std::string_view::npos;
  if (takes == Takes::AnyData || (takes == Takes::Spellings && has_text))
    return parsed_by<JsonDataReader>(text).value();
  if (takes == Takes::Lookups && has_text) {
    if (const auto data = parsed_by<JsonDataReader>(text); data.has_more_than_numbers()) return data.value();
  }
  return parsed_by<JsonArrayReader>(text).finish(expected.type);
}

std::string json_string(std::string_view text) {
  return json(text).dump(-1, ' ', false, json::error_handler_t::replace);
}

}  // namespace percuda::cli
