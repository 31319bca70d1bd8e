#pragma once

// What a program that embeds PerCUDA puts around its user's text: see HostText.

#include <string>

#include "src/lower/names.hpp"
#include "src/lower/project.hpp"

namespace percuda {

// The kernel's file. If that is only a body, this is a file that defines the sub, with the body's own
// positions.
const ast::Block& parse_kernel_file(Project& project, const std::string& name, std::string text);

// The sub, or a copy with the host's attribute if it has none of its own.
NamedSub with_hosts_attribute(NamedSub named, Project& project);

}  // namespace percuda
