#include "src/lower/library.hpp"

#include <algorithm>
#include <array>

#include "src/lower/file_names.hpp"
#include "src/lower/library_text.hpp"
#include "src/support/builtins.hpp"
#include "src/support/text.hpp"
#include "src/syntax/parse.hpp"

namespace percuda {
namespace {

constexpr std::array<std::string_view, 7> library_modules{"List::Util",   "POSIX",     "Math::Trig", "Carp",
                                                          "Scalar::Util", "UNIVERSAL", "builtin"};

struct Refusal {
  std::string_view functions;
  std::string_view way_round;
};

constexpr std::array refusals{

    Refusal{"fc pack unpack hex oct chomp quotemeta",
            "do it before the call, or return the numbers and do it after"},
    Refusal{"open close read write sysread syswrite readline binmode seek tell eof getc select unlink system "
            "exec sleep "
            "time times localtime gmtime exit fork require eval",
            "do it outside the kernel, and pass the result as a parameter"},
    Refusal{"builtin::trim builtin::stringify", "do it before the call"},
    Refusal{"builtin::refaddr", "use `==` of references"},
    Refusal{"builtin::created_as_number builtin::created_as_string builtin::is_bool builtin::is_tainted "
            "builtin::is_weak",
            "ask before the call, and pass the answer as a parameter"},
    Refusal{"builtin::weaken builtin::unweaken builtin::load_module builtin::export_lexically",
            "do it outside the kernel"},
    Refusal{"caller tie untie", "write a sub for each case"},
};

bool has_word(std::string_view words, std::string_view word) {
  return (" " + std::string(words) + " ").find(" " + std::string(word) + " ") != std::string::npos;
}

struct Library {
  Source source{"PerCUDA's library", std::string(library_text)};
  ast::Block file = parse_file(source);
  FileNames names{file, FileNames::Origin::Library};
};

}  // namespace

Names& library_names() {
  static Library library;
  return library.names;
}

NamedSub library_sub(const std::string& name, Span use) {
  const Meaning meaning = library_names().look_up(0, "&" + name, use);
  if (const auto* named = std::get_if<NamedSub>(&meaning)) return *named;
  not_supported(use, "`" + name + "`",
                way_round_function(name).value_or("write it as a helper sub in this file"));
}

bool is_library_name(std::string_view name) {
  const std::size_t end = name.rfind("::");
  return end != std::string_view::npos && std::find(library_modules.begin(), library_modules.end(),
                                                    name.substr(0, end)) != library_modules.end();
}

bool is_library_function(const std::string& name) {
  if (name.starts_with("List::Util::") &&
      has_word("sum sum0 product min max first any all none notall reduce",
               name.substr(name.rfind(':') + 1))) {
    return true;
  }
  if (has_word("Carp::croak Carp::confess Scalar::Util::blessed Scalar::Util::reftype", name) ||
      find_builtin(name))
    return true;
  return is_library_name(name) &&
         std::holds_alternative<NamedSub>(library_names().look_up(0, "&" + name, {}));
}

bool is_exported_by_default(std::string_view module, std::string_view function) {
  if (module == "POSIX") {
    const bool is_constant =
        std::none_of(function.begin(), function.end(), [](char letter) { return letter >= 'a'; });
    return is_constant ||
           has_word("acos asin atan ceil cosh fabs floor fmod frexp ldexp log10 modf pow sinh tan tanh",
                    function);
  }
  if (module == "Math::Trig") {
    return !has_word("pi2 pi4 pip2 pip4 Inf", function) && !function.starts_with("great_circle") &&
           function.find("_to_") == std::string_view::npos;
  }
  return module == "Carp";
}

std::optional<std::string> module_that_exports(const std::string& function) {
  for (const std::string_view module : library_modules) {
    if (is_library_function(std::string(module) + "::" + function)) return std::string(module);
  }
  return std::nullopt;
}

std::vector<std::string_view> exports_of_tag(std::string_view tag) {
  if (tag == ":texture") return {"texture"};
  if (tag != ":block") return {};
  return split(
      "thread_index block_index block_size lane sync_threads shuffle shuffle_up shuffle_down shuffle_xor "
      "ballot atomic_add atomic_min atomic_max atomic_cas",
      ' ');
}

std::optional<std::string> tag_that_exports(std::string_view function) {
  for (const char* tag : {":block", ":texture"}) {
    if (std::ranges::count(exports_of_tag(tag), function) > 0) return tag;
  }
  return std::nullopt;
}

std::optional<std::string> block_function_named(std::string_view name) {
  if (!name.starts_with(block_package)) return std::nullopt;
  name.remove_prefix(block_package.size());
  return tag_that_exports(name) ? std::optional<std::string>(name) : std::nullopt;
}

std::optional<std::string> way_round_function(std::string_view name) {
  for (const Refusal& refusal : refusals) {
    if (has_word(refusal.functions, name)) return std::string(refusal.way_round);
  }
  return std::nullopt;
}

}  // namespace percuda
