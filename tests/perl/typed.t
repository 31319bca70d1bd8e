# PerCUDA::Array, and the types that a kernel declares.

use v5.36;
use FindBin;
use lib "$FindBin::Bin/lib";
use Test::More;
use Testing qw(dies_like engine);

use PerCUDA;

use Storable qw(dclone);

sub copy :Kernel(size => 'in') ($in, $out) { $out->[$x] = $in->[$x] }

my %ends = (
    c   => [ -128,                       127 ],
    C   => [ 0,                          255 ],
    s   => [ -32_768,                    32_767 ],
    S   => [ 0,                          65_535 ],
    i   => [ -2_147_483_648,             2_147_483_647 ],
    I   => [ 0,                          4_294_967_295 ],
    q   => [ -9_223_372_036_854_775_808, 9_223_372_036_854_775_807 ],
    Q   => [ 0,                          18_446_744_073_709_551_615 ],
    f   => [ -0.5,                       16_777_216 ],
    d   => [ 0.1,                        1e300 ],
    f16 => [ -0.25,                      65_504 ],
);
for my $type (sort keys %ends) {
    my $array = PerCUDA::array($ends{$type}, type => $type);
    is_deeply [ $array->type, copy($array, PerCUDA::zeros([2], type => $type))->to_perl ],
      [ $type, $ends{$type} ], "type $type";
    is $array->to_packed, pack("$type*", $ends{$type}->@*), "type $type, packed" if $type ne 'f16';
}

my $folded = PerCUDA::array(pack('s*', 1 .. 6), type => 's', shape => [ 2, 3 ]);
is_deeply [ $folded->shape, $folded->to_perl ], [ [ 2, 3 ], [ [ 1, 2, 3 ], [ 4, 5, 6 ] ] ],
  'a packed string with a shape';
is_deeply PerCUDA::array(pack('f*', 1, 2), type => 'f')->to_perl, [ 1, 2 ], 'without one';
is_deeply PerCUDA::array([ 1 .. 4 ], shape => [ 2, 2 ])->to_perl, [ [ 1, 2 ], [ 3, 4 ] ],
  'a flat list with a shape';
is_deeply PerCUDA::array([ -1.9, 9_007_199_254_740_993 ], type => 'q')->to_perl,
  [ -1, 9_007_199_254_740_993 ], 'truncation loses no digit';
is_deeply PerCUDA::iota([ 2, 2 ], type => 'C')->to_perl, [ [ 0, 1 ], [ 2, 3 ] ], 'iota';
is_deeply [ map { $_->type, $_->to_perl, $_->to_packed } PerCUDA::zeros([ 2, 0 ]) ],
  [ 'd', [ [], [] ], q{} ], 'an empty array';

my $random = PerCUDA::random([100], seed => 1)->to_perl;
is scalar(grep { $_ > 0 && $_ < 1 } @$random), 100, 'random numbers are in range';
is_deeply PerCUDA::random([100], seed => 1)->to_perl, $random, 'and follow their seed';
isnt PerCUDA::random([9])->to_packed, PerCUDA::random([9])->to_packed, 'which by default changes';

my $original = PerCUDA::iota([3]);
my $copied   = copy(PerCUDA::array([ 7, 8, 9 ]), $original->copy);
is_deeply [ $original->to_perl, $copied->to_perl ], [ [ 0, 1, 2 ], [ 7, 8, 9 ] ], 'a copy is independent';
is_deeply copy([ 1, 2 ], PerCUDA::array([], type => 'i'))->shape, [2],
  'an empty array takes the grid\'s shape';

is_deeply copy([ 2.9, -2.9 ], PerCUDA::zeros([2], type => 'c'))->to_perl,   [ 2, -2 ], 'a store truncates';
is_deeply copy([2049],        PerCUDA::zeros([1], type => 'f16'))->to_perl, [2048],    'or rounds';
dies_like { copy([ 1, 256 ], PerCUDA::zeros([2], type => 'C')) }
qr/typed[.]t:\d+: .* 256[ ]does[ ]not[ ]fit/x, 'or does not fit';
dies_like { copy([ 1, 2 ], PerCUDA::zeros([1])) } 'out of range', 'a typed array does not grow';

sub reread :Kernel(size => [1], argument => [out => 'f', seen => 'd', by => 'i']) ($out, $seen, $by) {
    $out->[$x]  = 0.1 * $by;
    $seen->[$x] = $out->[$x];
}
my $single = unpack 'f', pack 'f', 0.1;
is_deeply [ reread([], [], 1) ], [ [$single], [$single] ], 'a declared type holds for a Perl array';

my @refused = (
    [ sub { PerCUDA::array([300], type => 'C') },             q{300 does not fit type 'C'} ],
    [ sub { PerCUDA::array([ 1, undef ]) },                   '$data->[1] is uninitialized' ],
    [ sub { PerCUDA::array([ [1], [ 2, 3 ] ]) },              '$data is ragged' ],
    [ sub { PerCUDA::array(['one']) },                        '$data->[0] is the string "one"' ],
    [ sub { PerCUDA::array({}) },                             'the data is a HASH reference' ],
    [ sub { PerCUDA::array([1], type => 'float') },           q{unknown type 'float'} ],
    [ sub { PerCUDA::array([1], typ => 'f') },                q{unknown option 'typ' for PerCUDA::array} ],
    [ sub { PerCUDA::array([1], 'f') },                       'takes its options as pairs' ],
    [ sub { PerCUDA::array([ 1, 2, 3 ], shape => [ 2, 2 ]) }, 'the data has shape 3, not 2x2' ],
    [ sub { PerCUDA::array('abcd') },                         'a packed string needs a type' ],
    [ sub { PerCUDA::array('abcde', type => 'f') },           'has 5 bytes' ],
    [
        sub { PerCUDA::array('abcd', type => 'f', shape => [2]) },
        'has 4 bytes, but its type and shape need 8'
    ],
    [ sub { PerCUDA::array("\x{100}", type => 'C') }, 'not bytes' ],
    [ sub { PerCUDA::zeros([-1]) },                   'a shape is' ],
    [ sub { PerCUDA::zeros([1.5]) },                  'a shape is' ],
    [ sub { PerCUDA::zeros(3) },                      'a shape is' ],
    [ sub { PerCUDA::iota([300], type => 'C') },      'does not fit' ],
    [ sub { PerCUDA::zeros([ (2**30) x 3 ]) },        'out of memory' ],
    [ sub { dclone(PerCUDA::zeros([1]))->to_perl },   'is not a live PerCUDA::Array' ],
);
dies_like { $_->[0]->() } $_->[1], $_->[1] for @refused;

sub touch :Kernel(size => [1]) ($out, $vast) { $out->[$x] = $vast->[$x] + 1 }
my $kept = [5];
dies_like { touch($kept, PerCUDA::zeros([ 2**47 ])) } qr/out [ ] of [ ] (?:GPU [ ])? memory/x, 'an array past all memory';
is_deeply [ @$kept, touch([], PerCUDA::zeros([1]))->@* ], [ 5, 1 ],
  'the data is whole, and the next call works';

SKIP: {
    skip 'needs PERCUDA_ENGINE=gpu', 2 if engine() ne 'gpu';
    my $array   = PerCUDA::iota([4]);
    my $address = $array->device_pointer;
    is_deeply $array->to_perl, [ 0 .. 3 ], 'an array comes back from the GPU';
    ok $address > 0 && $array->device_pointer == $address, 'and keeps its address there';
}

my $floats = PerCUDA::zeros([2], type => 'f');
@$floats = (-3.4028235e38, 3.4028236e38);
is_deeply $floats->to_perl, [ 2**104 - 2**128, 9**9**9 ], 'a store by perl rounds to the largest float';

done_testing;
