// The only file that includes the JSON library, which is slow to compile.

#include <fmt/core.h>

#include <algorithm>
#include <cctype>

#include "runtime/data/array_builder.hpp"
#include "runtime/data/json.hpp"
#include "runtime/data/json_data_reader.hpp"
#include "runtime/data/text_file.hpp"
#include "src/support/diagnostic.hpp"
#include "src/support/text.hpp"

namespace percuda::data {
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

// JSON has no NaN or Infinity, but Python writes them. The parser gets `null` in their place.
class StrictJson {
 public:
  explicit StrictJson(std::string_view text) : original_(text) {
    if (text.find("NaN") == std::string_view::npos && text.find("Inf") == std::string_view::npos) return;
    while (!text.empty()) {
      const std::string_view token = text.substr(0, token_length(text));
      text.remove_prefix(token.size());
      const Scalar number = parse_number(token);
      const bool is_stood_for =
          token == "null" || (number && std::isalpha(static_cast<unsigned char>(token.back())));
      if (is_stood_for) nulls_.push_back(number);
      rewritten_ += is_stood_for ? "null" : token;
    }
  }

  template <class Reader>
  Reader parsed_by() const {
    const std::string_view text = rewritten_.empty() ? original_ : rewritten_;
    Reader reader;
    reader.set_nulls(nulls_);
    json::sax_parse(text.begin(), text.end(), &reader);
    return reader;
  }

 private:
  // Of the string, the word or the punctuation at the start.
  static std::size_t token_length(std::string_view text) {
    if (!text.starts_with('"')) return std::max<std::size_t>(text.find_first_of("[]{},:\" \t\r\n"), 1);
    std::size_t end = 1;
    while (end < text.size() && text[end] != '"') end += text[end] == '\\' ? 2 : 1;
    return end + 1;
  }

  std::string_view original_;
  std::string rewritten_;
  std::vector<Scalar> nulls_;
};

}  // namespace

Argument read_json(std::string_view text, const Expected& expected) {
  const TextFile file(text);
  const StrictJson strict(file.text());
  const Takes takes = expected.type ? Takes::OnlyNumbers : expected.takes;
  const bool has_text = file.text().find_first_of("{\"") != std::string_view::npos;
  if (takes == Takes::AnyData || (takes == Takes::Spellings && has_text))
    return strict.parsed_by<JsonDataReader>().value();
  if (takes == Takes::Lookups && has_text) {
    if (const auto data = strict.parsed_by<JsonDataReader>(); data.has_more_than_numbers())
      return data.value();
  }
  return strict.parsed_by<JsonArrayReader>().finish(expected.type);
}

bool is_utf8(std::string_view text) {
  return json(text).dump(-1, ' ', false, json::error_handler_t::ignore) == json_string(text);
}

std::string json_string(std::string_view text) {
  return json(text).dump(-1, ' ', false, json::error_handler_t::replace);
}

}  // namespace percuda::data
