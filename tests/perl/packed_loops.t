# A loop of a running program is taken up, after its first iteration, as a kernel of its own.

use v5.36;
use FindBin;
use lib "$FindBin::Bin/lib";
use Test::More;
use Testing qw(run_program slurp);

use Config;
use File::Temp ();
use JSON::PP   qw(decode_json);

## no critic (RequireInterpolationOfMetachars)
local @ENV{qw(PERCUDA_ENGINE PERCUDA_ALWAYS_PARALLEL)} = ('auto', 1);
delete local $ENV{PERCUDA_FALLBACK};
plan skip_all => 'in-place code, which hands loops over, needs x86-64' if $Config{archname} !~ /x86_64/x;

# Each line says whether its loop is to be packed, or would go wrong if it were.
my @cases = map { [ split /:[ ]/x, $_, 2 ] } split /\n/x, <<'CASES';
packed: my $s = 0; for my $i (1 .. 99) { local $g = $i; $s += square($i) } "$s $g"
packed: my @o; for (reverse 0 .. 9) { $o[$_] = 2 * $_ } "@o"
packed: my @v = (1 .. 9); $_ *= 2 for @v; "@v"
packed: my @r; for my $e (reverse @g) { push @r, $e++ } "@r @g"
packed: my %h = (a => 1, b => 2, c => 3); my $s = 0; for my $k (sort keys %h) { $s = 10 * $s + $h{$k} } $s
packed: my $n = 27; my $steps = 0; until ($n == 1) { $n = $n % 2 ? 3 * $n + 1 : $n / 2; $steps++ } "$n $steps"
packed: my $s = 0; my @value = sub { for (my $i = 0; $i < 9; $i++) { $s += $i } }->(); "$s [@value] " . @value
packed: my $s = 0; local $_ = 3; for my $j (0 .. 4) { $s += $_ * $j } $s
packed: srand 3; my $s = 0; $s += rand for 1 .. 99; "$s " . rand
unsafe: my @q = (1); for my $e (@q) { push @q, $e + 1 if $e < 3 } "@q"
unsafe: my @q = (1 .. 9); my $s = 0; for my $e (@q) { push @q, shift @q; $s += $e } "$s @q"
unsafe: my @v = (1 .. 3); local *g = \$v[1]; for my $j (0 .. 2) { $v[$j] += $g } "@v"
unsafe: my %h = (a => 1, b => 2); $_++ for values %h; "@h{qw(a b)}"
unsafe: for my $i (1 .. 9) { return $i if $i > 4 } 0
unsafe: my @o; eval { for my $i (0 .. 4) { $o[$i] = 6 / ($i - 3) } }; "@o " . $@ =~ s/ at .*\n//r
CASES

my $folder = File::Temp->newdir;
local $ENV{PERCUDA_REPORT} = "$folder/report.json";
for my $case (@cases) {
    my ($verdict, $code) = @$case;
    my $program = q{use v5.36; our ($g, @g) = (1, 5, 6, 7); sub square ($n) { $n * $n + $g }} . "say sub { $code }->()";
    is run_program("use PerCUDA::Auto; $program"), run_program($program), $code;
    next if $verdict ne 'packed';
    ok + (grep { $_->{ran_on} ne 'in place' } decode_json(slurp("$folder/report.json"))->@*), '    packed';
}

done_testing;
