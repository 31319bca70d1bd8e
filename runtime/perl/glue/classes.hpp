#pragma once

// Finding the methods of a running program's classes. Nothing here runs Perl code.

#include <string>
#include <string_view>
#include <vector>

#include "runtime/perl/glue/perl_api.hpp"

namespace percuda::perl {

// Of "Class->name" or "Class->SUPER::name". Null if there is none. The name may also be "(" and an
// overloaded operator, or one of those in lower/host.hpp, for which any sub means yes.
CV* find_method(pTHX_ std::string_view question);

// Whether it overloads operators, and whether it does so in a way that compiled code does not follow.
bool has_overloading(pTHX_ HV* stash);
bool has_unusual_overloading(pTHX_ HV* stash);

// The classes that define a method of that name in Perl, and those that inherit from them. Where many define
// it, as with `new`, only those in that file count.
std::vector<std::string> classes_with_method(pTHX_ const std::string& method, std::string_view file);

}  // namespace percuda::perl
