#pragma once

// Finding the methods of a running program's classes. Nothing here runs Perl code.

#include <string>
#include <string_view>
#include <vector>

#include "runtime/perl/glue/perl_api.hpp"

namespace percuda::perl {

// Of "Class->name" or "Class->SUPER::name". Null if there is none.
CV* find_method(pTHX_ std::string_view question);

// The classes that define a method of that name in Perl, and those that inherit from them. Where many define
// it, as with `new`, only those in that file count.
std::vector<std::string> classes_with_method(pTHX_ const std::string& method, std::string_view file);

}  // namespace percuda::perl
