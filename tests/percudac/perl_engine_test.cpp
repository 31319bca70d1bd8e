#include <fmt/core.h>

#include "tests/percudac/fixtures.hpp"

namespace percuda::cli {
namespace {

class PerlEngine : public InFolder {
 protected:
  // The body is on line 4.
  void put_body(std::string_view body) const {
    put_kernel(fmt::format("sub f :Kernel(size => 'in') ($in, $out) {{\n    {};\n}}", body));
  }
  static std::string in_perl(std::string_view arguments) {
    return fmt::format("percudac run k.pl --engine perl {}", arguments);
  }
};

TEST_F(PerlEngine, CarriesEachValueThereAndBack) {
  put_body("$out->[$x] = $in->[$x]");
  for (const std::string values : {"[-9223372036854775808,null,18446744073709551615]",
                                   R"([0.30000000000000004,"NaN","-Inf",1e+300,123456789012345.5])"}) {
    EXPECT_EQ(output_of(in_perl("'" + values + "' []")), "{\"out\":" + values + "}\n");
  }
}

TEST_F(PerlEngine, KeepsTheStoreRuleInsideTheKernel) {
  put_body("$out->[$x] = $in->[$x]; $in->[$x] = $out->[$x] * 2");
  EXPECT_EQ(output_of(in_perl("in:d=[-1.75] out:c=[]")), "{\"in\":[-2],\"out\":[-1]}\n");
  EXPECT_EQ(output_of(in_perl("in:d=[16777217] out:f=[]")), "{\"in\":[33554432],\"out\":[16777216]}\n");
  EXPECT_EQ(output_of(in_perl("in:d=[2049,2051,4e-8,65519,-65520] out:f16=[]")),
            R"({"in":[4096,4104,1.1920928955078125e-07,131008,"-Inf"],)"
            R"("out":[2048,2052,5.960464477539063e-08,65504,"-Inf"]})"
            "\n");
}

TEST_F(PerlEngine, WalksTheGridLastSubscriptFastest) {
  put_kernel(
      "sub f :Kernel(size => [2, 'rows', 3]) ($out, $rows) { $out->[$x][$y][$z] = 100 * $x + 10 * $y + $z }");
  EXPECT_EQ(output_of(in_perl("[] 2")), "{\"out\":[[[0,1,2],[10,11,12]],[[100,101,102],[110,111,112]]]}\n");
}

TEST_F(PerlEngine, GivesALastNTheFirstExtent) {
  put_kernel("sub f :Kernel(size => 'v', argument => [v => 'f', N => 'i']) ($v, $N) { $v->[$x] /= $N }");
  EXPECT_EQ(output_of(in_perl("[1,2,3]")), "{\"v\":[0.3333333432674408,0.6666666865348816,1]}\n");
}

TEST_F(PerlEngine, EndsWithPercudac) {
  put_kernel("sub spin :Kernel () { say 'started'; 1 while 1 }");
  // A process that has ended may linger as a zombie, which has no command line.
  constexpr std::string_view script = R"(
    "$PERCUDAC" run k.pl --engine perl 2>log & parent=$!
    for try in $(seq 600); do grep -q started log && break; sleep 0.05; done
    child=$(grep -ls "^PPid:.$parent$" /proc/[0-9]*/status | cut -d/ -f3)
    [ -n "$child" ] || exit 2
    kill -{} $parent
    for try in $(seq 600); do grep -qs perl /proc/$child/cmdline || exit 0; sleep 0.05; done
    kill -KILL $child; exit 1)";
  for (const std::string_view signal : {"TERM", "KILL"}) {
    EXPECT_EQ(shell("rm -f log" + fmt::format(script, signal)).status, 0) << signal;
  }
}

TEST_F(PerlEngine, ErrorsHaveTheirLine) {
  struct Case {
    std::string_view body;
    std::string_view arguments;
    std::string want;
  };
  const std::vector<Case> cases{
      {"$out->[$x] = 1 / $in->[$x]", "[0] []", "Illegal division by zero\n"},
      {R"(die "no good\n" if $in->[$x])", "[1] []", "no good\n"},
      {"$out->[$x] = $in->[$x] + 1", "[null] []", "Use of uninitialized value"},
      {"$out->[$x] = $in->[$x]", "[null] out:d=[]", "Use of uninitialized value"},
      {"$out->[$x] = $in->[$x]", "[256] out:C=[]", "256 does not fit type 'C'"},
      {"$out->[$x] = $in->[$x]", "[1.8446744073709552e19] out:Q=[]",
       "1.84467440737096e+19 does not fit type 'Q'"},
      {"$out->[$x] = $in->[$x]", R"('["NaN"]' out:i=[])", "NaN does not fit type 'i'"},
      {"$out->[ $in->[$x] ] = 1", "[1] out:i=[]", "index 1 is out of range"},
      {"$out->[ $in->[$x] ] = 1", "[-2] out:i=[]", "index -2 is out of range"},
      {"$out->[ $in->[$x] ] = 1", "[1] []", "out of range"},
      {"$out->[ $in->[$x] ][0] = 1", "[1] out:i=zeros:1x1", "out of range"},
  };
  for (const Case& bad : cases) {
    put_body(bad.body);
    EXPECT_THAT(error_of(in_perl(bad.arguments), 1), StartsWith("k.pl:4:5: error: " + bad.want));
  }
}

}  // namespace
}  // namespace percuda::cli
