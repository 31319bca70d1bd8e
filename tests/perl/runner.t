# PerCUDA->new, and the methods of a runner.

use v5.36;
use FindBin;
use lib "$FindBin::Bin/lib";
use Test::More;
use Testing qw(dies_like error_of);

use PerCUDA;

my $product = PerCUDA->new(
    dim      => 2,
    size     => 'array1',
    engine   => 'gpu',
    argument => [ array1 => 'f', array2 => 'f', array3 => 'f', N => 'i' ],
    retval   => ['array3'],
    source   => <<~'PERL');
        my $sum = 0;
        $sum += $array1->[$x][$_] * $array2->[$_][$y] for 0 .. $N - 1;
        $array3->[$x][$y] = $sum;
        PERL
my $matrix = [ [ 1, 2 ], [ 3, 4 ] ];
is $product->engine, undef, 'no engine before the first run';
is_deeply scalar $product->run($matrix, $matrix, []), [ [ 7, 10 ], [ 15, 22 ] ],
  'N defaults to the first extent';
is_deeply scalar $product->run($matrix, $matrix, [], 1), [ [ 1, 2 ], [ 3, 6 ] ], 'or is given';
dies_like { $product->run($matrix, $matrix) } '$array3 is missing', 'any other argument is needed';

like $product->cuda_source, qr/__global__ .* float/sx,             'cuda_source, from the declared types';
like $product->cuda_source($matrix, $matrix, []), qr/__global__/x, 'or for arguments';
my $empty = [];
is $product->compile($matrix, $matrix, $empty), $product, 'compile';
is_deeply $empty, [], 'runs nothing';

our $scale = 10;    ## no critic (ProhibitPackageVars)
sub plus_one ($value) { return $value + 1 }
my $named = PerCUDA->new(size => [2], source => 'my ($out) = @_; $out->[$x] = plus_one($x) * $scale;');
is_deeply $named->run([]), [ 10, 20 ], 'a text sees its package, and may read @_';

my %typo   = (size => [1], argument => [ out => 'd' ], source => "1;\n\$out->[\$x] = \$typo;");
my $faulty = error_of { PerCUDA->new(%typo) };
my $place  = sprintf '(source at %s line %d):2:14', __FILE__, __LINE__ - 1;
like $faulty, qr/\A \Q$place\E:[ ]error: .* \$typo/x, 'an error counts the lines of the text';

my $shift     = 3;
my $from_code = PerCUDA->new(size => 'in', source => sub ($in, $out) { $out->[$x] = $in->[$x] + $shift });
is_deeply $from_code->run([ 1, 2 ], []), [ 4, 5 ], 'a closure as the source';

my $ramp_line = __LINE__ + 1;
sub ramp :Kernel(size => [3], argument => [out => 'i']) ($out) { $out->[$x] = $x * 1.5 }
is_deeply(
    PerCUDA->new(size => [2], source => \&ramp)->run([]),
    [ 0, 1 ],
    'a kernel as the source, with one option replaced'
);

my $runner = PerCUDA::runner(\&ramp);
is_deeply $runner->run([]), [ 0, 1, 3 ], 'the runner of a sub';
like $runner->explain, qr/runner[.]t:$ramp_line:[ ]parallel/x, 'explain';

my $doubling_line = __LINE__ + 3;

sub doubled :Kernel ($v) {
    $_ *= 2 for @$v;
    return;
}
like PerCUDA::runner(\&doubled)->explain([1]),
  qr/^ \s* $doubling_line [ ][|] .* for[ ]\@\$v; \n .* \^[ ]parallel:/mx, 'of a plain kernel, under its source';

my $lone = do {
    my $value = 8;
    PerCUDA::runner(sub :Kernel(size => [1]) ($out) { $out->[$x] = $value });
};
is_deeply $lone->run([]), [8], 'a runner keeps its closure alive';

{
    delete local $ENV{PERCUDA_ENGINE};
    my %options = (size => [1], argument => [ out => 'd' ], source => '$out->[$x] = 4;');
    for my $engine (qw(interp perl)) {
        my $chosen = PerCUDA->new(%options, engine => $engine, fast => !1, parallel => 1, timeout => 60);
        is_deeply [ $chosen->run([]), $chosen->engine ], [ [4], $engine ], "engine => '$engine'";
    }
    my $overridden = PerCUDA->new(%options, engine => 'perl');
    local $ENV{PERCUDA_ENGINE} = 'interp';
    $overridden->run([]);
    is $overridden->engine, 'interp', 'PERCUDA_ENGINE wins';
}

my %valid   = (size => [1], source => 'my ($out) = @_; $out->[$x] = 1;');
my @refused = (
    [ sub { PerCUDA->new(%valid, sise => 1) },       q{unknown option 'sise' for PerCUDA->new} ],
    [ sub { PerCUDA->new(%valid, engine => 'tpu') }, 'tpu' ],
    [ sub { PerCUDA->new(size => [1]) },             'needs a source' ],
    [ sub { PerCUDA->new(size => [1], source => \&Internals::V) },        'no Perl statements' ],
    [ sub { PerCUDA->new(source => '1', argument => ['out']) },           'pairs of a name and a type' ],
    [ sub { PerCUDA->new(source => '1', argument => [ '$out' => 'd' ]) }, 'is not a name' ],
    [ sub { PerCUDA::runner(\&plus_one) }, 'needs a reference to a :Kernel sub' ],
    [ sub { PerCUDA->run([]) },            'needs a runner' ],
);
dies_like { $_->[0]->() } $_->[1], $_->[1] for @refused;

is PerCUDA::Glue::library_version(), PerCUDA->VERSION, 'the module has the version of the library';

done_testing;
