#include <gtest/gtest.h>

#include <tao/pegtl/contrib/analyze.hpp>

#include "grammar/perl.hpp"

namespace percuda::test {
namespace {

TEST(Grammar, HasNoCycleThatReadsNothing) {
  EXPECT_EQ((tao::pegtl::analyze<tao::pegtl::sor<grammar::file, grammar::leading_sub>>()), 0U);
}

}  // namespace
}  // namespace percuda::test
