#pragma once

// The functions of POSIX, Math::Trig, List::Util and `builtin` that kernels may call.

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "src/lower/names.hpp"

namespace percuda {

// The names of library.pl, which holds those functions that are written in Perl.
Names& library_names();
// One of those, by its full name. If there is none, the use is refused.
NamedSub library_sub(const std::string& name, Span use);

// Whether a full name, such as "POSIX::floor", is in one of those modules.
bool is_library_name(std::string_view name);
// Whether kernels can call the function of this full name.
bool is_library_function(const std::string& name);
// Whether `use MODULE;` with no list imports the function.
bool is_exported_by_default(std::string_view module, std::string_view function);
std::optional<std::string> module_that_exports(const std::string& function);

// For a function of perl's own that kernels cannot call: what to do instead.
std::optional<std::string> way_round_function(std::string_view name);

// The functions that a tag of `use PerCUDA` exports are in this package.
inline constexpr std::string_view block_package = "PerCUDA::Block::";
std::vector<std::string_view> exports_of_tag(std::string_view tag);
std::optional<std::string> tag_that_exports(std::string_view function);
// The short name of one of them, given its full name.
std::optional<std::string> block_function_named(std::string_view name);

}  // namespace percuda
