#include "src/syntax/lexicon.hpp"

#include <algorithm>
#include <charconv>
#include <initializer_list>
#include <iterator>
#include <unordered_map>
#include <utility>

#include "src/syntax/literals.hpp"

namespace percuda::syntax {
namespace {

using grammar::WordClass;
using WordTable = std::unordered_map<std::string_view, WordClass>;

WordTable make_word_table(std::initializer_list<std::pair<WordClass, std::string_view>> rows) {
  WordTable table;
  for (const auto& [word_class, words] : rows) {
    for (const std::string_view word : split_words(words)) table.emplace(word, word_class);
  }
  return table;
}

const WordTable& core_words() {
  static const WordTable table = make_word_table({
      {WordClass::Reserved,
       "__DATA__ __END__ and cmp continue do else elsif eq eval for foreach ge goto gt if last le local lt m "
       "my ne "
       "next no not or our package q qq qr qw qx redo return s state sub tr unless until use while x xor y"},
      {WordClass::Nullary,
       "__FILE__ __LINE__ __PACKAGE__ __SUB__ fork getlogin getppid time times wait wantarray"},
      {WordClass::Unary,
       "abs alarm caller chdir chr chroot close closedir cos defined delete each eof exists exit exp fc "
       "fileno getc "
       "glob gmtime hex int keys lc lcfirst length localtime lock log lstat oct ord pop pos prototype "
       "quotemeta rand "
       "readdir readline readlink readpipe ref require reset rmdir scalar shift sin sleep sqrt srand stat "
       "study tell "
       "tied uc ucfirst umask undef untie values write chomp chop"},
      {WordClass::List,
       "atan2 binmode bless chmod chown crypt die fcntl flock formline index ioctl join kill link mkdir open "
       "opendir "
       "pack pipe push read rename reverse rindex seek select splice split sprintf substr symlink syscall "
       "sysopen "
       "sysread sysseek syswrite tie truncate unlink unpack unshift utime vec waitpid warn"},
      {WordClass::BlockList, "grep map exec system"},
      {WordClass::Sort, "sort"},
      {WordClass::Output, "print printf say"},
  });
  return table;
}

// The functions of List::Util, Math::Trig, POSIX, Scalar::Util and Carp. Their constants need no entry.
const WordTable& library_words() {
  static const WordTable table = make_word_table({
      {WordClass::BlockList, "all any first none notall pairfirst pairgrep pairmap reduce reductions"},
      {WordClass::List,
       "head max maxstr mesh min minstr pairkeys pairs pairvalues product sample shuffle sum sum0 tail uniq "
       "uniqint "
       "uniqnum uniqstr unpairs zip"},
      {WordClass::Nullary, "pi pi2 pi4 pip2 pip4"},
      {WordClass::List,
       "Inf acos acos_real acosec acosech acosh acot acotan acotanh acoth acsc acsch asec asech asin "
       "asin_real asinh "
       "atan atanh cosec cosech cosh cot cotan cotanh coth csc csch deg2grad deg2rad grad2deg grad2rad "
       "rad2deg "
       "rad2grad sec sech sinh tan tanh"},
      {WordClass::Unary, "deg2deg grad2grad rad2rad"},
      {WordClass::List,
       "cbrt ceil copysign erf erfc exp2 expm1 fabs fdim floor fma fmax fmin fmod fpclassify frexp hypot "
       "ilogb "
       "isfinite isgreater isgreaterequal isinf isless islessequal islessgreater isnan isnormal isunordered "
       "j0 j1 jn "
       "ldexp lgamma log10 log1p log2 logb lrint lround modf nan nearbyint nextafter nexttoward pow "
       "remainder remquo "
       "rint round scalbn signbit strtod strtol tgamma trunc y0 y1 yn"},
      {WordClass::Unary, "blessed looks_like_number refaddr reftype"},
      {WordClass::List, "carp cluck confess croak"},
  });
  return table;
}

// The functions of the package `builtin`.
const WordTable& builtin_words() {
  static const WordTable table = make_word_table({
      {WordClass::Nullary, "false inf nan true"},
      {WordClass::Unary, "blessed ceil created_as_number created_as_string floor is_bool is_tainted is_weak"},
      {WordClass::Unary, "load_module refaddr reftype stringify trim unweaken weaken"},
      {WordClass::List, "export_lexically indexed"},
  });
  return table;
}

constexpr std::string_view builtin_bundle =
    "blessed ceil false floor indexed is_tainted is_weak refaddr reftype trim true unweaken weaken";

std::string_view without_package(std::string_view word) {
  const std::size_t colon = word.rfind(':');
  return colon == std::string_view::npos ? word : word.substr(colon + 1);
}

WordClass class_of_prototype(std::string_view prototype) {
  if (prototype.empty()) return WordClass::Nullary;
  prototype.remove_prefix(std::min(prototype.find_first_not_of(';'), prototype.size()));
  if (prototype.starts_with('&')) return WordClass::BlockList;
  const bool one_scalar = prototype.size() == 1 && prototype.find_first_of("$_*+") == 0;
  const bool one_reference = prototype.starts_with("\\[")
                                 ? prototype.find(']') + 1 == prototype.size()
                                 : prototype.starts_with('\\') && prototype.size() == 2;
  return one_scalar || one_reference ? WordClass::Unary : WordClass::List;
}

// The items of a list with its parentheses and `qw` opened up: each one's text, if it is a literal word.
void collect_words(Node list, std::vector<std::string_view>& words) {
  const std::vector<Node> children = list.children();
  switch (list.kind()) {
    case Kind::Comma:
    case Kind::Parentheses:
    case Kind::AnonymousHash:
      for (const Node child : children) collect_words(child, words);
      break;
    case Kind::Words:
      for (const std::string_view word : split_words(children[0].text())) words.push_back(word);
      break;
    case Kind::Bareword: words.push_back(list.text()); break;
    case Kind::PlainString:
    case Kind::Interpolated: words.push_back(children.size() == 1 ? children[0].text() : ""); break;
    default: words.emplace_back();
  }
}

// 36 for each of v5.36, 5.36.0 and 5.036.
int minor_version(std::string_view version) {
  const bool is_dotted = version.starts_with('v') || std::count(version.begin(), version.end(), '.') > 1;
  const std::size_t dot = version.find('.');
  if (dot == std::string_view::npos) return 0;
  std::string digits(version.substr(dot + 1));
  if (!is_dotted) digits.resize(3, '0');
  int minor = 0;
  std::from_chars(digits.data(), digits.data() + digits.size(), minor);
  return minor;
}

// The minor version that `use VERSION` asks for, or 0 for any other `use` or `no`.
int version_asked_by(Node use) {
  const bool asks = use.child(0).text() == "use" && use.child(1).is(Kind::Absent);
  return asks ? minor_version(use.child(2).text()) : 0;
}

}  // namespace

bool is_core_word(std::string_view word) { return core_words().contains(word); }

WordClass Lexicon::classify(std::string_view word) const {
  const std::string_view name = without_package(word);
  if (const auto core = core_words().find(name); core != core_words().end()) {
    if (name == word || word.starts_with("CORE::")) return core->second;
  }
  if (const auto builtin = builtin_words().find(name); builtin != builtin_words().end()) {
    if (word.starts_with("builtin::") || std::ranges::count(builtins_, word) > 0) return builtin->second;
  }
  if (const auto declared = declared_.find(name); declared != declared_.end()) return declared->second;
  const auto library = library_words().find(name);
  return library != library_words().end() ? library->second : WordClass::Unknown;
}

void Lexicon::declare_sub(Node sub) {
  const Node name = sub.child(1);
  if (name.is(Kind::Absent)) return;
  std::erase(builtins_, name.text());
  const std::optional<std::string> prototype = prototype_of(sub);
  declared_[std::string(without_package(name.text()))] =
      prototype ? class_of_prototype(*prototype) : WordClass::List;
}

void Lexicon::declare_constants(Node use) {
  if (use.child(1).text() != "constant") return;
  const Node imports = use.child(3);
  std::vector<std::string_view> words;
  collect_words(imports, words);
  const std::size_t stride = imports.is(Kind::AnonymousHash) ? 2 : words.size();
  for (std::size_t at = 0; at < words.size(); at += stride) {
    declared_[std::string(words[at])] = WordClass::Nullary;
  }
}

void Lexicon::import_builtins(Node use) {
  for (const std::string_view name : builtins_imported_by(use)) {
    if (std::ranges::count(builtins_, name) == 0) builtins_.push_back(name);
  }
}

std::optional<std::string> prototype_of(Node sub) {
  std::optional<std::string> prototype;
  for (const Node part : sub.children()) {
    const bool is_attribute = part.is(Kind::Attribute) && part.text().starts_with("prototype(");
    if (!is_attribute && !part.is(Kind::Prototype)) continue;
    prototype.emplace();
    for (const std::string_view piece : split_words(part.children().back().text())) *prototype += piece;
  }
  return prototype;
}

std::optional<bool> signatures_after(Node use) {
  constexpr int first_with_signatures = 36;
  const bool enables = use.child(0).text() == "use";
  const std::string_view module = use.child(1).text();
  if (module.empty()) {
    return enables ? std::optional(version_asked_by(use) >= first_with_signatures) : std::nullopt;
  }
  if (module == "warnings") return std::nullopt;

  std::vector<std::string_view> words;
  collect_words(use.child(3), words);
  for (const std::string_view word : words) {
    const bool is_bundle =
        module == "feature" && word.starts_with(':') &&
        (word == ":all" || minor_version("v" + std::string(word)) >= first_with_signatures);
    if (is_bundle || word == "signatures") return enables;
  }
  return std::nullopt;
}

// Each feature came with the development release, whose number is odd.
bool turns_on_strict(Node use) {
  return version_asked_by(use) >= 11 || (use.child(0).text() == "use" && use.child(1).text() == "strict");
}

bool turns_on_warnings(Node use) { return version_asked_by(use) >= 35; }

bool turns_on_bitwise(Node use) { return version_asked_by(use) >= 27; }

std::vector<std::string_view> builtins_imported_by(Node use) {
  if (version_asked_by(use) >= 39) return split_words(builtin_bundle);
  if (use.child(0).text() != "use" || use.child(1).text() != "builtin") return {};
  std::vector<std::string_view> words;
  collect_words(use.child(3), words);
  std::vector<std::string_view> names;
  for (const std::string_view word : words) {
    if (word.starts_with(":5.")) std::ranges::copy(split_words(builtin_bundle), std::back_inserter(names));
    if (const auto known = builtin_words().find(word); known != builtin_words().end()) {
      names.push_back(known->first);
    }
  }
  return names;
}

}  // namespace percuda::syntax
