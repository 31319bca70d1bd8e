# A PerCUDA::Array in plain Perl.

use v5.36;
use FindBin;
use lib "$FindBin::Bin/lib";
use Test::More;
use Testing qw(dies_like slurp write_file);

use File::Temp ();
use List::Util qw(sum);
use PerCUDA;

my $m = PerCUDA::iota([ 2, 3 ], type => 's');
is_deeply [ $m->[1][2], $m->[-1][-3], scalar @$m, $#{ $m->[0] }, $m->[0][3], sum($m->[1]->@*) ],
  [ 5, 3, 2, 2, undef, 12 ], 'elements and lengths';
$m->[0][1] = -7.9;
$_ *= 2 for $m->[1]->@*;
$m->[0][0]++;
is_deeply $m->to_perl, [ [ 1, -7, 2 ], [ 6, 8, 10 ] ], 'stores truncate';

sub twice :Kernel(size => 'v') ($v) { $v->[$x][$y] *= 2 }
my $row = $m->[1];
twice($m);
$row->[0] = 1;
is "@{[ twice($m)->[1]->@* ]}", '2 32 40', 'a row is a view, whichever side writes';
$m->[0] = [ 3, 1, 2 ];
@{ $m->[0] } = sort { $a <=> $b } @{ $m->[0] };
@$row = reverse @$row;
is "$m", '[[1, 2, 3], [40, 32, 2]]', 'whole rows';

my %stored = (
    f   => [ 0.1,     unpack 'f', pack 'f', 0.1 ],
    f16 => [ 2049,    2048 ],
    Q   => [ ~0,      ~0 ],
    C   => [ '255.5', 255 ],
    d   => [ 0.1,     0.1 ]
);
for my $type (sort keys %stored) {
    my $v = PerCUDA::zeros([2], type => $type);
    $v->[1] = $stored{$type}[0];
    is_deeply [ $v->[1], $v->to_perl->[1] ], [ ($stored{$type}[1]) x 2 ], "a store to type $type";
}

my @refused = (
    [ sub { $m->[0][0] = 40_000 }, qr/arrays[.]t:${\ __LINE__}:[ ]error:[ ]40000[ ]does[ ]not[ ]fit/x ],
    [ sub { $m->[0][3] = 1 },      'index 3 is out of range for a row of 3' ],
    [ sub { $m->[2][0] = 1 },      'index 2 is out of range' ],
    [ sub { $m->[0][0] = undef },  'uninitialized' ],
    [ sub { $m->[0][0] = 'ten' },  q{"ten" isn't numeric} ],
    [ sub { $m->[0]    = 1 },      'takes only an array' ],
    [ sub { $m->[0]    = [1] }, 'fixed shape' ],
    [ sub { @$m[ 0, 1 ] = @$m[ 1, 0 ] }, 'alias' ],
    [ sub { push @$row, 1 },                      'out of range' ],
    [ sub { shift @$row },                        'fixed shape' ],
    [ sub { @$row = () },                         'fixed shape' ],
    [ sub { @$m = grep { 0 } 1, 2 },              qr/arrays[.]t:${\ __LINE__}:[ ]error:[ ]out[ ]of[ ]range/x ],
    [ sub { undef @$row },                        'fixed shape' ],
    [ sub { $m * 2 },                             'a PerCUDA::Array is not a number' ],
    [ sub { $m > 0 },                             'is not a number' ],
    [ sub { $m == 5 },                            'is not a number' ],
    [ sub { my $same = $m; $same++ },             'is not a number' ],
    [ sub { sqrt $m },                            'is not a number' ],
    [ sub { $m->slice(2) },                       'index 2 is out of range for a dimension of 2' ],
    [ sub { $m->slice(0, 0, 0) },                 'slice got 3 subscripts, but the shape is 2x3' ],
    [ sub { $m->slice('0:1') },                   'a subscript of slice is' ],
    [ sub { $m->slice([ 0, 1, 0 ]) },             'must not be 0' ],
    [ sub { $m->reshape(4, -1) },                 'shape 2x3 cannot take the shape 4x-1' ],
    [ sub { $m->reshape(-1, -1) },                'a shape is' ],
    [ sub { $m->convert('float') },               q{unknown type 'float'} ],
    [ sub { PerCUDA::array([-1])->convert('C') }, 'does not fit' ],
);
dies_like { $_->[0]->() } $_->[1], "$_->[1]" for @refused;
is "$m", '[[1, 2, 3], [40, 32, 2]]', 'none of which changes it';
ok $m && $m == $m && $m != $m->copy && $m ne $m->copy, 'it is true, and equal only to itself';

my $cube   = PerCUDA::iota([ 2, 3, 4 ], type => 'C');
my @slices = (
    [ [1], '[[12, 13, 14, 15], [16, 17, 18, 19], [20, 21, 22, 23]]' ],
    [ [ [], -1,    [ 1, 2 ] ],      '[[9, 10], [21, 22]]' ],
    [ [ 0,  undef, 0 ],             '[0, 4, 8]' ],
    [ [ 0,  1,     [ -1, 0, -2 ] ], '[7, 5]' ],
    [ [ 0,  1,     [ 2, 1 ] ],      '[]' ],
    [ [ 1,  2,     3 ],             23 ],
);
is $cube->slice($_->[0]->@*) . q{}, $_->[1], "a slice: $_->[1]" for @slices;
$cube->slice(0)->[0][0] = 9;
is $cube->[0][0][0], 0, 'which is a copy';
is_deeply [ map { $_->shape } $cube->reshape([ 6, 4 ]), $cube->reshape(-1), $cube->reshape(2, -1) ],
  [ [ 6, 4 ], [24], [ 2, 12 ] ], 'reshape';
is $cube->reshape(6, 4)->[5][0],                                                        20, 'keeps the order';
is PerCUDA::array([ 2.9, -1.5 ])->convert('c') . PerCUDA::array($m, type => 'f')->type, '[2, -1]f', 'convert';
is PerCUDA::iota([2000]) . q{}, '[0, 1, 2, ..., 1997, 1998, 1999]', 'a long array prints its ends';

my $folder = File::Temp->newdir;
my %type_in = (npy => 's', csv => 'd', json => 'd');
for my $format (sort keys %type_in) {
    my $loaded = $m->save("$folder/m.$format") && PerCUDA::load("$folder/m.$format");
    is $loaded->type . $loaded, "$type_in{$format}$m", "saved as .$format and loaded";
}
is slurp("$folder/m.csv"), "1,2,3\n40,32,2\n", 'a table is plain text';
is PerCUDA::load("$folder/m.npy", type => 'f')->type, 'f', 'a type converts it';
{
    my @warnings;
    local $SIG{__WARN__} = sub ($warning) { push @warnings, $warning };
    write_file("$folder/parts.csv", "width,mass\n1,2.5\n3,NA\n");
    is PerCUDA::load("$folder/parts.csv:mass") . q{}, '[2.5, NaN]', 'a column by its name';
    like "@warnings", qr/parts[.]csv: .* NaN/x, 'with a warning of its missing value';
}
my $ids = write_file("$folder/ids.csv", "9007199254740993\n1\n");
dies_like { PerCUDA::load($ids) } 'ids.csv has an integer past 2**53', 'an integer is not rounded unasked';
is PerCUDA::load($ids, type => 'q')->to_perl->[0], '9007199254740993', 'and a type keeps it';
is PerCUDA::load(write_file("$folder/large.json", '[1e17, 0.5]'))->[0], 1e17, 'a large double is no such integer';
dies_like { PerCUDA::load("$folder/absent.npy") } 'absent.npy', 'a missing file';
dies_like { PerCUDA::load("$folder/m.xls") } 'is not known', 'an unknown format';
dies_like { PerCUDA::load(write_file("$folder/one.json", '7')) } 'one.json', 'a file with no array';
dies_like { $cube->save("$folder/m.csv") } 'm.csv', 'a shape that the format cannot hold';
is slurp("$folder/m.csv"), "1,2,3\n40,32,2\n", 'leaves the older file';

SKIP: {
    my $picture = $cube->slice([], [], [ 0, 2 ]);
    if (!eval { $picture->save("$folder/cube.png") }) {
        skip 'needs GraphicsMagick', 1 if $@ =~ /built[ ]without/x;
    }
    is PerCUDA::load("$folder/cube.png") . q{}, "$picture", 'a picture';
}

done_testing;
