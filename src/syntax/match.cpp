// The only file that instantiates the grammar. It connects PEGTL to the Reader, which does the work.

#include "src/syntax/match.hpp"

#include <utility>

#include "grammar/perl.hpp"
#include "src/syntax/reader.hpp"

namespace percuda::syntax {
namespace {

namespace pegtl = tao::pegtl;

// A PEGTL input over the reader's cursor.
class Input {
 public:
  using iterator_t = const char*;

  explicit Input(Reader& reader) : reader_(reader), cursor_(reader.cursor()) {}

  Reader& reader() const { return reader_; }
  const char* current() const { return cursor_.at; }
  bool empty() const { return cursor_.at == cursor_.end; }
  std::size_t size(std::size_t /*wanted*/) const { return cursor_.end - cursor_.at; }
  char peek_char(std::size_t offset = 0) const { return cursor_.at[offset]; }
  void bump(std::size_t count = 1) { cursor_.at += count; }
  void bump_in_this_line(std::size_t count = 1) { bump(count); }

  template <pegtl::rewind_mode Mode>
  auto mark() {
    return pegtl::internal::marker<iterator_t, Mode>(cursor_.at);
  }

  struct eol_t {  // NOLINT(readability-identifier-naming): PEGTL asks for this name.
    static constexpr int ch = '\n';
  };

 private:
  Reader& reader_;
  Cursor& cursor_;
};

template <class Rule>
concept Marked = requires { Rule::marker; };

// Such a rule reads nothing unless it matches.
template <class Rule>
concept Terminal = !Marked<Rule> && requires(Input& input) { Rule::match(input); };

template <class Rule>
bool attempt(Input& input);

// Every rule that fails is rewound, nodes and all, so PEGTL's modes do not matter and each rule is compiled
// once.
template <class Rule>
struct Control {
  template <pegtl::apply_mode, pegtl::rewind_mode, template <class...> class, template <class...> class>
  static bool match(Input& input) {
    return attempt<Rule>(input);
  }
};

template <class Rule>
bool match_body(Reader& reader) {
  Input input(reader);
  return attempt<Rule>(input);
}

template <class Rule>
bool attempt(Input& input) {
  if constexpr (Terminal<Rule>) {
    return Rule::match(input);
  } else {
    Reader& reader = input.reader();
    const Reader::Checkpoint start = reader.checkpoint();
    bool matched = false;
    if constexpr (requires { typename Rule::fallback; }) {
      matched =
          reader.perform(Rule::marker, match_body<typename Rule::body>, match_body<typename Rule::fallback>);
    } else if constexpr (Marked<Rule>) {
      matched = reader.perform(Rule::marker, match_body<typename Rule::body>);
    } else {
      matched = Rule::template match<pegtl::apply_mode::nothing, pegtl::rewind_mode::dontcare, pegtl::nothing,
                                     Control>(input);
    }
    if (!matched) reader.rewind(start);
    return matched;
  }
}

// The grammar's entries match or throw.
template <class Entry>
Tree match_entry(const Source& source) {
  Reader reader(source);
  match_body<Entry>(reader);
  return std::move(reader).finish();
}

}  // namespace

Tree match_file(const Source& source) { return match_entry<grammar::file>(source); }

Tree match_leading_sub(const Source& source) { return match_entry<grammar::leading_sub>(source); }

}  // namespace percuda::syntax
