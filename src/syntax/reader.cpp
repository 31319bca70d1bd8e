#include "src/syntax/reader.hpp"

#include <algorithm>
#include <utility>

#include "src/support/restore.hpp"
#include "src/syntax/extents.hpp"
#include "src/syntax/limits.hpp"
#include "src/syntax/messages.hpp"

namespace percuda::syntax {
namespace {

using grammar::Problem;
namespace role = grammar::role;

// Far enough past the limit to be refused, and near enough for a Span.
std::string_view readable_part(const Source& source) { return source.text().substr(0, 2 * size_limit); }

}  // namespace

Reader::Reader(const Source& source)
    : text_(readable_part(source)),
      cursor_{text_.data(), text_.data() + text_.size()},
      tree_{.source = &source} {}

Tree Reader::finish() && {
  tree_.entries.resize(node_count_);
  return std::move(tree_);
}

std::uint32_t Reader::offset_of(const char* position) const {
  return static_cast<std::uint32_t>(position - text_.data());
}

Span Reader::span_of(const char* begin, const char* end) const {
  return {tree_.source, offset_of(begin), offset_of(end)};
}

std::string_view Reader::text_since(const char* begin) const { return {begin, cursor_.at}; }

const char* Reader::end_of_last_token() const { return cursor_.at == gap_.end ? gap_.begin : cursor_.at; }

void Reader::add_node(Kind kind, std::uint32_t begin, std::size_t first) {
  if (offset_of(cursor_.at) > size_limit) {
    throw Error(describe(Problem::TooLong, {tree_.source, size_limit, size_limit}));
  }
  tree_.entries.resize(node_count_);
  int height = 0;
  for (std::size_t end = node_count_; end > first; end = tree_.entries[end - 1].first) {
    height = std::max(height, tree_.entries[end - 1].height);
  }
  const std::uint32_t end = std::max(begin, offset_of(end_of_last_token()));
  if (height == height_limit) throw Error(describe(Problem::TooDeep, {tree_.source, begin, end}));
  tree_.entries.push_back({kind, begin, end, static_cast<std::uint32_t>(first), height + 1});
  ++node_count_;
}

bool Reader::perform(role::Node role, Body body) {
  const Tree::Entry* const adopted = role.adopts_previous ? &tree_.entries[node_count_ - 1] : nullptr;
  const std::uint32_t begin = adopted != nullptr ? adopted->begin : offset_of(cursor_.at);
  const std::size_t first = adopted != nullptr ? adopted->first : node_count_;
  if (!body(*this)) return false;
  add_node(role.kind, begin, first);

  if (role.kind == Kind::Sub) lexicon_.declare_sub(last_node());
  if (role.kind == Kind::Use) {
    lexicon_.declare_constants(last_node());
    lexicon_.import_builtins(last_node());
    signatures_ = signatures_after(last_node()).value_or(signatures_);
  }
  return true;
}

bool Reader::perform(role::Raise role, Body /*body*/) {
  const char* const last = end_of_last_token();
  const Surroundings around{.previous_end = span_of(last, last),
                            .rest = span_of(cursor_.at, cursor_.end),
                            .opener = opener_ != nullptr ? span_of(opener_, opener_ + 1) : Span{}};
  throw Error(describe_unexpected(role.problem, around));
}

bool Reader::perform(role::Word role, Body body) {
  const char* const begin = cursor_.at;
  return body(*this) && lexicon_.classify(text_since(begin)) == role.word_class;
}

bool Reader::perform(role::SubName /*role*/, Body body) {
  const char* const begin = cursor_.at;
  return body(*this) && !is_core_word(text_since(begin));
}

bool Reader::perform(role::Delimited role, Body body) {
  if (cursor_.at == cursor_.end) return false;
  const char* const opener = cursor_.at;
  const std::optional<std::size_t> length = find_closing_delimiter({opener, cursor_.end});
  if (!length) throw Error(describe(Problem::UnclosedQuote, span_of(opener, opener + 1)));

  const char* const closer = opener + *length;
  const Restore inside(cursor_.end, closer);
  cursor_.at = opener + 1;
  body(*this);
  cursor_.at = role.shares_closer && *closer == *opener ? closer : closer + 1;
  return true;
}

bool Reader::perform(role::Lookahead /*role*/, Body body) {
  const Checkpoint start = checkpoint();
  const bool matched = body(*this);
  rewind(start);
  return matched;
}

bool Reader::perform(role::Nested /*role*/, Body body) {
  if (depth_ == nesting_limit) throw Error(describe(Problem::TooDeep, span_of(cursor_.at, cursor_.at)));
  const Restore deeper(depth_, depth_ + 1);
  const Restore opened(opener_, cursor_.at);
  return body(*this);
}

bool Reader::perform(role::Scope /*role*/, Body body) {
  const Restore inherited(signatures_, signatures_);
  const Restore imported = lexicon_.enter_block();
  return body(*this);
}

bool Reader::perform(role::Strict /*role*/, Body body) {
  const Restore strict(strict_, true);
  return body(*this);
}

bool Reader::try_to_skip(Body skip) {
  const char* const begin = cursor_.at;
  try {
    return skip(*this) && !mentions_kernel_attribute({begin, end_of_last_token()});
  } catch (const Error&) {
    return false;
  }
}

bool Reader::perform(role::Recover /*role*/, Body body, Body skip) {
  if (strict_) return body(*this);
  const Checkpoint start = checkpoint();
  try {
    return body(*this);
  } catch (const Error& error) {
    rewind(start);
    if (!try_to_skip(skip)) throw;
    node_count_ = start.nodes;
    add_node(Kind::Skipped, offset_of(start.at), start.nodes);
    tree_.skip_reasons.insert_or_assign(offset_of(start.at), error.diagnostic());
    return true;
  }
}

bool Reader::perform(role::Gap /*role*/, Body body) {
  const char* const begin = end_of_last_token();
  body(*this);
  gap_ = {begin, cursor_.at};
  return true;
}

bool Reader::perform(role::LineStart /*role*/, Body /*body*/) {
  const std::string_view before = text_since(text_.data());
  return before.empty() || before.ends_with('\n') || before == "\xEF\xBB\xBF";
}

bool Reader::perform(role::LineBreak /*role*/, Body body) {
  if (!body(*this)) return false;
  if (const auto bodies = heredoc_bodies_.find(cursor_.at); bodies != heredoc_bodies_.end()) {
    cursor_.at = std::min(bodies->second, cursor_.end);
  }
  return true;
}

bool Reader::perform(role::Heredoc /*role*/, Body body) {
  const char* const begin = cursor_.at;
  if (!body(*this)) return false;
  // Stepping over a statement reads its here-documents a second time.
  if (last_heredoc_ != nullptr && begin <= last_heredoc_) return true;

  const char* const end = text_.data() + text_.size();
  const char* const line_end = std::find(cursor_.at, end, '\n');
  const char* const next_line = line_end == end ? end : line_end + 1;
  const char*& bodies_end = heredoc_bodies_.try_emplace(next_line, next_line).first->second;
  const std::optional<std::size_t> length =
      find_heredoc_end({bodies_end, end}, last_node().text(), begin[2] == '~');
  if (!length) throw Error(describe(Problem::UnclosedHeredoc, span_of(begin, cursor_.at)));
  bodies_end += *length;
  last_heredoc_ = begin;
  return true;
}

bool Reader::perform(role::Prototype /*role*/, Body body) { return !signatures_ && body(*this); }

}  // namespace percuda::syntax
