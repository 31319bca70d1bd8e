#pragma once

#include <optional>
#include <span>
#include <string>

#include "runtime/runner/runner.hpp"
#include "src/driver/program.hpp"
#include "src/standalone/standalone.hpp"

namespace percuda::runtime {

// Throws if the call has a race that can be proved.
std::string list_for_call(const Program& program, Listing listing, std::span<const Argument> arguments,
                          std::span<const Argument> host_values, std::string_view name);

std::string list_for_types(const Program& program, Listing listing,
                           std::span<const std::optional<Storage>> types,
                           std::span<const Argument> host_values, std::string_view name);

// If the call is not `real`, only its types count.
standalone::Files files_for(const Program& program, std::span<const Argument> arguments, bool is_real,
                            std::string_view name);

// Makes up a call. Its arrays take no memory, as nothing reads them.
std::vector<Argument> nominal_arguments(const Program& program,
                                        std::span<const std::optional<Storage>> types);

}  // namespace percuda::runtime
