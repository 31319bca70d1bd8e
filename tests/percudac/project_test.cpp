// Kernels in whole programs: their statements, outer variables and modules.

#include <fmt/core.h>

#include "tests/percudac/fixtures.hpp"

namespace percuda::cli {
namespace {

class WholeProgram : public InFolder {
 protected:
  // The output of `run`, on which the interpreter and perl must agree.
  std::string result_of(std::string_view words) const {
    std::string output = output_of(fmt::format("percudac run --engine interp {}", words));
    EXPECT_EQ(output_of(fmt::format("percudac run --engine perl {}", words)), output) << words;
    return output;
  }

  static std::string returned(std::string_view list) { return fmt::format("{{\"return\":[{}]}}\n", list); }

  // The code is on line 4.
  void put_after_gain(std::string_view code) const {
    put_kernel(
        fmt::format("my $gain = [2]; my $n = 1; my %by = (row => [0]);\n{}\n"
                    "sub k :Kernel ($v) {{ $gain->[0] * $n + $by{{row}}[0] }}",
                    code));
  }
};

TEST_F(WholeProgram, OnlyTheDeclarationsThatTheKernelNeedsAreRun) {
  put("results.txt", "kept\n");
  put("Noisy.pm",
      "package Noisy; unlink 'results.txt'; sub import { unlink 'results.txt' } sub one { 1 } 1;");
  put_kernel(R"(use lib '.'; use Noisy; use Not::Installed;
use constant { TWO => 2, GONE => unlink('results.txt') };
use constant ALSO_GONE => unlink 'results.txt';
BEGIN { unlink 'results.txt' } END { unlink 'results.txt' }
my $removed = unlink 'results.txt';
open my $out, '>', 'results.txt' or die;
sub note { print {$out} <<END }
$removed
END
my $gain = TWO * Noisy::one();
say 'before';
sub f :Kernel ($n) { return $n * $gain }
note(f(21));)");
  EXPECT_EQ(result_of("k.pl 4"), returned("8"));
  output_of("percudac compare k.pl 1 --engines interp,perl");
  output_of("percudac bench k.pl 1 --engines perl");
  EXPECT_EQ(contents("results.txt"), "kept\n");
}

TEST_F(WholeProgram, AnOuterVariableThatItMayChangeIsRefused) {
  for (const char* change : {
           "$gain = [5];",
           "sub up { $gain->[0]++ } up();",
           "my $old = $gain->[0]--;",
           "sub up { $_ *= 2 for @$gain } up();",
           "say shift @$gain;",
           "sub up { my $own = $gain; $own->[0] = 10 } up();",
           "my $same = $gain; $same->[0] = 10;",
           "sub settings { $gain } settings()->[0] = 10;",
           "sub up ($what, $to) { $what->[0] = $to } my $done = up($gain, 10);",
           "sub up { my ($to, $what) = @_; push @$what, $to } sub start { up(1, $gain) } start();",
           "sub up { $_[0]++ } my $done = up($n);",
           "my $all = { gain => $gain }; sub up { $all->{gain}[0] = 10 } up();",
           "sub keep ($in, $v) { $in->{v} = $v } my $all = {}; keep($all, $gain); $all->{v}[0] = 10;",
           "my $p = \\$n; sub up { $$p = 10 } up();",
           "sub up { $_->[0] = 1 for values %by } up();",
           "my @twice = map { $_ *= 2 } @$gain;",
           "my $up = sub { shift->[0]++ }; $up->($gain);",
           "sub up { $n =~ s/1/2/ } up();",
           "my $parsed = GetOptions('n=i' => \\$n);",
           "sub up { Config::Reader->fill($gain) } up();",
           "sub up :Kernel () { $n++ } up();",
           "BEGIN { $n = 2 }",
           "sub set { ${ $_[0] } = 5 } sub pass_on { goto &set } pass_on(\\$n);",
       }) {
    put_after_gain(change);
    EXPECT_THAT(
        error_of("percudac run k.pl --kernel k 0", 1),
        MatchesRegex("k.pl:5:.*: the value of .* depends on running the file.*k.pl:4:.*with --set .*"))
        << change;
  }
}

TEST_F(WholeProgram, AGlobalThatItMayChangeIsRefused) {
  for (const std::string change : {"local $n = 5;", "{ local $n = 5; k(1) }", "do './settings.pl';"}) {
    put("k.pl", "our $n = 1;\n" + change + "\nsub k { $_[0] * $n }\n");
    EXPECT_THAT(
        error_of("percudac run k.pl --kernel k 2", 1),
        MatchesRegex("k.pl:3:17: .*: the value of .n depends on running the file.*may be changed here.*"))
        << change;
  }
}

TEST_F(WholeProgram, AnOuterVariableThatItOnlyReadsIsTaken) {
  for (const char* harmless : {
           "sub show { say for @$gain } show();",
           "sub own { my $gain = [1]; $gain->[0]++ } own();",
           "sub own ($gain) { $gain++ } own(1);",
           "sub never_called { $n++ }",
           "my $copy = [@$gain]; $copy->[0] = 10;",
           "sub fill ($out, $from) { $out->[0] = $from->[0] } fill([], $gain);",
           "for my $i (1 .. $n) { say k($gain) }",
           "my $picture = Imager->new(xsize => $n, ysize => $gain->[0]);",
           "print Dumper($gain);",
       }) {
    put_after_gain(harmless);
    EXPECT_EQ(result_of("k.pl 0"), returned("2")) << harmless;
  }
}

TEST_F(WholeProgram, SetGivesOuterVariablesAndConstantsTheirValues) {
  put("weights.csv", "w\n0.5\n2\n");
  put_kernel(R"(use constant LIMIT => $ENV{LIMIT} // 9;
my $steps = shift or die "usage\n";
my ($label, @rest) = @ARGV;
my @weights; my %bonus = (a => 0);
my $twice = 2 * $steps;
sub f :Kernel () { return LIMIT, $twice, $label, @weights, $bonus{a} })");
  const std::string others =
      R"(--set LIMIT=-1.5 --set 'label="a$b@c"' --set @weights=weights.csv --set 'bonus={"a":[null]}')";
  EXPECT_EQ(result_of("k.pl --set steps=3 " + others), returned(R"(-1.5,6,"a$b@c",0.5,2,[null])"));
  EXPECT_THAT(
      error_of("percudac run k.pl " + others, 1),
      AllOf(StartsWith("k.pl:7:17: error: not supported: the value of $steps depends on running the file"),
            HasSubstr("with --set steps=VALUE")));
  EXPECT_THAT(error_of("percudac run k.pl --set steps=3 --set stepps=1 " + others, 1),
              HasSubstr("reads no outer variable or constant 'stepps'\nhelp: did you mean 'steps'?"));
  EXPECT_THAT(error_of("percudac run k.pl --set steps", 2), HasSubstr("--set takes NAME=VALUE"));
}

class Modules : public WholeProgram {
 protected:
  Modules() {
    shell("mkdir -p bin lib/My");
    put("lib/My/Units.pm", "package My::Units;\nuse constant SCALE => 10;\nour $offset = 1;\n1;\n");
    put("lib/My/Shapes.pm", R"(package My::Shapes;
use v5.36; use Exporter 'import'; use List::Util 'sum'; use My::Units; use PerCUDA;
our @EXPORT = qw(area); our @EXPORT_OK = qw(total SIDES); our %EXPORT_TAGS = (all => \@EXPORT_OK);
use constant SIDES => 4;
my @extra = (0, 100);
sub area ($side) { $side * $side * My::Units::SCALE + $My::Units::offset }
sub total (@v) { sum(@v) + $extra[1] }
sub invert :Kernel ($v) { 1 / $v }
1;)");
  }
};

TEST_F(Modules, AreFoundAsPerlWouldFindThem) {
  const std::vector<std::pair<std::string_view, std::string_view>> ways{
      {"use lib 'lib';", ""},
      {"use FindBin qw($Bin); use lib \"$Bin/../lib\";", ""},
      {"use File::Basename; use lib dirname(__FILE__) . '/../lib';", ""},
      {"use lib File::Spec->catdir($FindBin::RealBin, '..', 'lib');", ""},
      {"", "-I other -I lib"},
      {"", "-Ilib"}};
  for (const auto& [start, flags] : ways) {
    put("bin/k.pl",
        fmt::format("use v5.36; use PerCUDA; {} use My::Shapes;\nsub f :Kernel ($n) {{ area($n) }}", start));
    EXPECT_EQ(result_of(fmt::format("bin/k.pl {} 2", flags)), returned("41")) << start;
  }
  EXPECT_EQ(output_of("export PERL5LIB=lib; percudac run bin/k.pl 2 --engine interp"), returned("41"));
}

TEST_F(Modules, GiveTheirSubsConstantsAndVariables) {
  for (const std::string_view imports : {"qw(total SIDES)", "':all'"}) {
    put_kernel(fmt::format(
        "use My::Shapes {};\nsub f :Kernel ($n) {{ total(SIDES, $n), My::Shapes::area(1) }}", imports));
    EXPECT_EQ(result_of("k.pl -I lib 2"), returned("106,11"));
  }
  EXPECT_EQ(result_of("k.pl -I lib 2 --set My::Units::offset=5 --set SIDES=3"), returned("105,15"));
  EXPECT_EQ(result_of("k.pl -I lib --kernel My::Shapes::area 3"), returned("91"));
  EXPECT_EQ(result_of("lib/My/Shapes.pm -I lib 4"), returned("0.25"));
  put("helpers.pl", "sub half { $_[0] / 2 } 1;");
  put_kernel("require './helpers.pl';\nsub f :Kernel ($n) { half($n) }");
  EXPECT_EQ(result_of("k.pl 3"), returned("1.5"));
}

TEST_F(Modules, HaveTheirOwnErrors) {
  put_kernel("use My::Shapes 'area';\nsub f :Kernel ($n) { area($n) }");
  EXPECT_THAT(error_of("percudac run k.pl 1", 1),
              AllOf(StartsWith("k.pl:4:22: error: not supported: `My::Shapes::area`"), HasSubstr("with -I")));
  EXPECT_THAT(error_of("percudac run k.pl -I lib --kernel invert 0 --engine interp", 1),
              StartsWith("lib/My/Shapes.pm:8:27: error: Illegal division by zero"));
  put_kernel("use My::Shapes; $My::Units::offset = 2;\nsub f :Kernel ($n) { area($n) }");
  EXPECT_THAT(
      error_of("percudac run k.pl -I lib 1", 1),
      AllOf(StartsWith("lib/My/Shapes.pm:6:55: error: not supported: the value of $My::Units::offset"),
            HasSubstr("k.pl:3:17: note")));
  put("lib/Broken.pm", "package Broken; sub g :Kernel { 1 + }");
  put_kernel("use Broken 'g';\nsub f :Kernel () { 1 }\nsub h { g() }");
  EXPECT_EQ(result_of("k.pl -I lib"), returned("1"));
  EXPECT_THAT(error_of("percudac run k.pl -I lib --kernel h", 1), StartsWith("lib/Broken.pm:1:"));
}

TEST_F(WholeProgram, AnyOfItsSubsCanBeTheKernel) {
  put("k.pl", "sub mean { my $s = 0; $s += $_ for @_; $s / @_ }\nprint mean(1, 2);\n");
  EXPECT_EQ(result_of("k.pl --kernel mean 1 4"), returned("2.5"));
  EXPECT_THAT(error_of("percudac run k.pl 1", 1), HasSubstr("or name one with --kernel"));
  EXPECT_THAT(error_of("percudac run k.pl --kernel maen 1", 1), HasSubstr("did you mean 'mean'?"));
}

TEST_F(WholeProgram, WhatItGivesToNewIsAKernel) {
  EXPECT_EQ(result_of("$SOURCE/samples/matrix_product.pl [[1,2],[3,4]] [[1,0],[0,2]] []"),
            "{\"array3\":[[1,4],[3,8]]}\n");
  put_kernel(R"(sub triple ($v) { $v->[$x] *= 3 }
my $quoted = PerCUDA->new(size => 'v', argument => [qw(v i)], source => q{ $v->[$x] += 1; });
my $named = PerCUDA->new(source => \&triple, size => 'v');
my $inline = PerCUDA->new(source => sub ($n) { $n * 2 });
my $own = PerCUDA->new(argument => [n => 'i'], source => <<~"END");
    my (\$n) = \@_;
    10 / \$n
    END
my $made = PerCUDA->new(source => "return $ARGV[0]");)");
  EXPECT_EQ(result_of("k.pl --kernel quoted [1,2]"), "{\"v\":[2,3]}\n");
  EXPECT_EQ(result_of("k.pl --kernel named [1,2]"), "{\"v\":[3,6]}\n");
  EXPECT_EQ(result_of("k.pl --kernel inline 4"), returned("8"));
  EXPECT_EQ(result_of("k.pl --kernel own 4"), returned("2.5"));
  EXPECT_THAT(error_of("percudac run k.pl --kernel own 0 --engine interp", 1),
              StartsWith("k.pl:9:5: error: Illegal division by zero"));
  EXPECT_THAT(error_of("percudac run k.pl --kernel made", 1),
              StartsWith("k.pl:11:35: error: not supported: a kernel's source that depends"));
  EXPECT_THAT(error_of("percudac run k.pl 1", 1),
              HasSubstr("has 5 kernels: quoted, named, inline, own, made"));
}

}  // namespace
}  // namespace percuda::cli
