#include "src/driver/read_options.hpp"

#include <fmt/core.h>

#include "src/ir/block.hpp"
#include "src/lower/shapes.hpp"
#include "src/support/suggest.hpp"
#include "src/support/text.hpp"

namespace percuda {
namespace {

[[noreturn]] void refuse_value(const ast::Expr& value, std::string_view option, std::string_view wanted) {
  fail(Code::Option, value.span,
       fmt::format("the option '{}' takes {}, not {}", option, wanted, excerpt(value.span.text())));
}

std::vector<ast::ExprPtr> flattened(Span span, std::vector<ast::ExprPtr> items) {
  return core::flatten(std::make_shared<const ast::Expr>(ast::Expr{span, ast::List{std::move(items)}}));
}

// The items of `[...]`, or else the one value.
std::vector<ast::ExprPtr> items_of(const ast::ExprPtr& value) {
  const auto* array = value->as<ast::AnonymousArray>();
  return array ? flattened(value->span, array->items) : std::vector{value};
}

std::optional<Number> number_in(const ast::Expr& value) {
  if (const auto* literal = value.as<ast::NumberLiteral>()) return literal->value;
  return parse_number(core::literal_text(value).value_or(""));
}

std::int64_t whole_number(const ast::Expr& value, std::string_view option, std::int64_t least,
                          std::int64_t greatest, std::string_view wanted) {
  const std::optional<Number> number = number_in(value);
  const std::optional<Number> whole = number ? as_stored(Storage::I64, *number) : std::nullopt;
  if (!whole || whole->as_double() != number->as_double() || whole->as_integer() < least ||
      whole->as_integer() > greatest) {
    refuse_value(value, option, wanted);
  }
  return static_cast<std::int64_t>(whole->as_integer());
}

bool flag(const ast::Expr& value, std::string_view option) {
  return core::literal_text(value) != "" && whole_number(value, option, 0, 1, "0 or 1") == 1;
}

NameInOption parameter_name(const ast::Expr& value, std::string_view option) {
  const std::optional<std::string> text = core::literal_text(value);
  if (!text) refuse_value(value, option, "a parameter's name in quotes");
  return {value.span, text->substr(text->starts_with('$') ? 1 : 0)};
}

std::vector<GridExtent> read_size(const ast::ExprPtr& value) {
  std::vector<GridExtent> size;
  for (const ast::ExprPtr& item : items_of(value)) {
    if (number_in(*item) || !core::literal_text(*item)) {
      size.emplace_back(
          whole_number(*item, "size", 0, INT64_MAX, "parameters' names in quotes, and whole numbers"));
    } else {
      size.emplace_back(parameter_name(*item, "size"));
    }
  }
  if (size.empty() || size.size() > 3) refuse_value(*value, "size", "one to three extents");
  return size;
}

std::vector<DeclaredType> read_types(const ast::ExprPtr& value) {
  const std::vector<ast::ExprPtr> items = items_of(value);
  if (items.size() % 2 != 0) refuse_value(*value, "argument", "pairs of a name and a type");
  std::vector<DeclaredType> types;
  for (std::size_t at = 0; at < items.size(); at += 2) {
    const std::optional<Storage> storage =
        storage_from_letter(core::literal_text(*items[at + 1]).value_or(""));
    if (!storage) {
      refuse_value(*items[at + 1], "argument", fmt::format("one of the types {}", storage_letters));
    }
    types.push_back({parameter_name(*items[at], "argument"), *storage});
  }
  return types;
}

std::vector<int> read_block(const ast::ExprPtr& value) {
  std::vector<int> block;
  double threads = 1;
  for (const ast::ExprPtr& item : items_of(value)) {
    block.push_back(static_cast<int>(whole_number(*item, "block", 1, INT32_MAX, "whole numbers from 1 up")));
    threads *= block.back();
  }
  if (block.empty() || block.size() > 3) refuse_value(*value, "block", "one to three extents");
  if (threads > ir::most_threads_in_block) {
    fail(Code::Option, value->span,
         fmt::format("too large a block: it has {:.0f} threads, and the most is {}", threads,
                     ir::most_threads_in_block),
         "use more blocks, or give each thread several elements");
  }
  return block;
}

// Words in any order: "constant", "surface", or "texture" with how to sample it.
MemoryKind read_memory_kind(const ast::Expr& value) {
  using enum MemoryKind::Space;
  const std::string text = core::literal_text(value).value_or("");
  std::vector<std::string_view> words = split(text, ' ');
  std::erase(words, "");
  const auto take = [&](std::string_view word) { return std::erase(words, word) > 0; };
  MemoryKind kind{.span = value.span};
  if (take("texture")) {
    kind.space = Texture;
    kind.is_linear = !take("nearest") && take("linear");
    kind.wraps = !take("clamped") && take("wrapped");
  } else if (take("constant")) {
    kind.space = Constant;
  } else if (take("surface")) {
    kind.space = Surface;
  }
  if (kind.space == Global || !words.empty()) {
    refuse_value(value, "memory", "'constant', 'surface' or '[nearest|linear] [clamped|wrapped] texture'");
  }
  return kind;
}

std::vector<DeclaredMemory> read_memory(const ast::ExprPtr& value) {
  const std::vector<ast::ExprPtr> items = items_of(value);
  if (items.size() % 2 != 0) refuse_value(*value, "memory", "pairs of a name and a kind of memory");
  std::vector<DeclaredMemory> kinds;
  for (std::size_t at = 0; at < items.size(); at += 2) {
    kinds.push_back({parameter_name(*items[at], "memory"), read_memory_kind(*items[at + 1])});
  }
  return kinds;
}

bool read_setting(const std::string& name, const ast::Expr& value, Settings& settings) {
  const std::string word = core::literal_text(value).value_or("");
  if (name == "engine") {
    settings.engine = engine_from_name(word);
    if (!settings.engine) refuse_value(value, name, "auto, gpu, opencl, cpu, interp or perl");
  } else if (name == "precision") {
    if (word != "single" && word != "double") refuse_value(value, name, "single or double");
    settings.precision = word == "single" ? Precision::Single : Precision::Double;
  } else if (name == "fast") {
    settings.fast = flag(value, name);
  } else if (name == "tune") {
    settings.tune = flag(value, name);
  } else if (name == "parallel") {
    settings.parallel = flag(value, name);
  } else if (name == "rand") {
    if (word != "perl" && word != "parallel") refuse_value(value, name, "perl or parallel");
    settings.parallel_rand = word == "parallel";
  } else if (name == "timeout") {
    settings.timeout_seconds = number_in(value).value_or(Number{}).as_double();
    if (!(settings.timeout_seconds > 0)) refuse_value(value, name, "a number of seconds above zero");
  } else if (name == "device") {
    settings.device = static_cast<int>(whole_number(value, name, 0, INT32_MAX, "a GPU's number, from 0"));
  } else {
    return false;
  }
  return true;
}

}  // namespace

KernelOptions read_options(const ast::Attribute& attribute) {
  KernelOptions options{attribute.span};
  const std::vector<ast::ExprPtr> words = flattened(attribute.span, attribute.arguments);
  for (std::size_t at = 0; at < words.size(); at += 2) {
    const Span span = words[at]->span;
    const std::optional<std::string> name = core::literal_text(*words[at]);
    if (!name || at + 1 == words.size()) {
      fail(Code::Option, span, "options are pairs of a name and a value, as in size => 'out'",
           words[at]->as<ast::Variable>() ? "for a signature, put a space before the parenthesis" : "");
    }
    const ast::ExprPtr& value = words[at + 1];
    if (name == "size") {
      options.size = read_size(value);
    } else if (name == "dim") {
      options.dim = static_cast<int>(whole_number(*value, *name, 1, 3, "1, 2 or 3"));
    } else if (name == "argument") {
      options.argument = read_types(value);
    } else if (name == "block") {
      options.block = read_block(value);
    } else if (name == "memory") {
      options.memory = read_memory(value);
    } else if (name == "fallback") {
      flag(*value, *name);  // Only the Perl module has a perl to fall back on, and it reads this itself.
    } else if (name == "retval") {
      options.retval.emplace();
      for (const ast::ExprPtr& item : items_of(value)) {
        options.retval->push_back(parameter_name(*item, *name));
      }
    } else if (!read_setting(*name, *value, options.settings)) {
      fail(Code::Option, span, fmt::format("unknown option {}", excerpt(*name)),
           suggest(*name,
                   {"size", "dim", "argument", "retval", "engine", "precision", "fast", "parallel", "timeout",
                    "device", "tune", "block", "memory", "rand", "fallback"},
                   "the options are"));
    }
  }
  if (options.size.empty() && !(options.block.empty() && options.memory.empty())) {
    fail(Code::Option, attribute.span, "the options 'block' and 'memory' are only for a grid kernel",
         "give it a `size`");
  }
  return options;
}

}  // namespace percuda
