# PDL ndarrays as arguments.

use v5.36;
use FindBin;
use lib "$FindBin::Bin/lib";
use Test::More;
use Testing qw(dies_like engine);

use PerCUDA;

BEGIN {
    eval { require PDL; PDL->import; 1 } or plan skip_all => 'needs PDL';
}

sub copy_into :Kernel(size => 'in') ($in, $out) { $out->[$x] = $in->[$x] }
sub stamp :Kernel(size => 'out') ($out, $base) { $out->[$x][$y] = $base + 10 * $x + $y }
sub twice :Kernel(size => 'in') ($in, $out) { $out->[$x] += $in->[$x] for 1 .. 2 }

my $stamped = stamp(zeroes(3, 2), 0);
is $stamped->at(2, 1), 12, '[$x][$y] is at($y, $x)';

for my $type (sbyte, byte, short, ushort, long, ulong, indx, longlong, ulonglong, float, double) {
    is_deeply copy_into(sequence($type, 40) + 1, zeroes($type, 40))->unpdl, [ 1 .. 40 ], "type $type";
}
is_deeply copy_into([ 1 .. $_ ], zeroes($_))->unpdl, [ 1 .. $_ ], "$_ values" for 1, 2, 5;
is_deeply copy_into(zeroes(0), []), [], 'no values';
is_deeply stamp([ [0] ], sequence(5)->max), [ [4] ], 'no dimensions';

my $parent = zeroes(4, 10);
stamp($parent->slice('1:2,1:2'), 1);
is_deeply $parent->slice(':,0:2')->unpdl, [ [ 0, 0, 0, 0 ], [ 0, 1, 2, 0 ], [ 0, 11, 12, 0 ] ],
  'a write to a slice reaches its parent';
is_deeply copy_into($parent->slice('(1),0:2'), []), [ 0, 1, 11 ], 'a strided slice is read';

my $picked = $parent->flat->index(pdl(1, 5));
is "$picked", '[0 1]', 'a view that has been read';
stamp($parent, 100);
is "$picked", '[101 111]', 'follows a write to its parent';

my ($bytes, $borrower) = (pack('d*', (7) x 1000), zeroes(1000));
${ $borrower->get_dataref } = $bytes;
$borrower->upd_data;
copy_into([ 1 .. 1000 ], $borrower);
is_deeply [ $borrower->at(999), unpack 'd', $bytes ], [ 1000, 7 ], 'bytes shared with a string are not overwritten';

my $small = pdl(1, 2);
$small->get_dataref;
$small += 1;
is_deeply copy_into($small, []), [ 2, 3 ], 'a small ndarray whose string is stale';

my $same = pdl(1, 2, 3);
is_deeply twice($same, $same)->unpdl, [ 4, 8, 12 ], 'one ndarray passed twice';

my $weights = pdl(5, 6);
sub weigh :Kernel(size => [2]) ($out) { $out->[$x] = $weights->[$x] }
is_deeply weigh([]), [ 5, 6 ], 'an outer ndarray';

my $flagged = pdl(1, 2, 3);
$flagged->badflag(1);
is_deeply copy_into($flagged, []), [ 1, 2, 3 ], 'the bad flag alone does no harm';
dies_like { copy_into($flagged->setvaltobad(2), []) } qr/pdl[.]t:\d+: .* \$in[ ]has[ ]bad[ ]values/x, 'bad values';
dies_like { copy_into(zeroes(cdouble, 2), []) } q{$in is of PDL's type cdouble}, 'complex numbers';
dies_like { copy_into(null, []) } '$in is a null ndarray',         'null as an input';
dies_like { copy_into([1], zeroes(0)) } '$out is empty', 'an empty ndarray does not grow';
dies_like { copy_into($same->slice('-1:0'), $same) } 'alias', 'a view of what is written';
dies_like { stamp($same->dummy(1, 2), 0) } 'alias', 'a dummy dimension';

my $target = zeroes(byte, 40);
dies_like { copy_into([ 1, 300 ], $target) } 'does not fit', 'the store rule';
is copy_into([9], $target)->at(0), 9, 'the ndarray works on';

sub add_up :Kernel ($from, $to) { $to->[$_] += $from->[$_] for 0 .. $#$to; return [$to] }
sub dot :Kernel ($p, $q) { my $sum = 0; $sum += $p->[$_] * $q->[$_] for 0 .. $#$p; return $sum }
my $long = sequence(40);
my $part = $long->slice('1:2');
is add_up([ 10, 20 ], $part)->[0]->address, $part->address, 'a plain kernel returns an ndarray itself';
is "@{[ $long->slice('0:3') ]}",            '[0 11 22 3]',  'and writes it';

{
    local $ENV{PERCUDA_FALLBACK} = 1;
    sub double_all :Kernel ($v) { $_ *= 2 for @$v; return }
    my $gappy = pdl(5, 6, 7)->setbadat(1);
    dies_like { double_all($gappy) } qr/pdl[.]t:\d+: .* has[ ]bad[ ]values/x, 'perl reads no bad value either';
    is $gappy->nbad, 1, 'and it stays bad';
}

my $converted = PerCUDA::iota([ 2, 3 ], type => 's')->to_pdl;
is_deeply [ $converted->type . q{}, $converted->unpdl ], [ 'short', [ [ 0, 1, 2 ], [ 3, 4, 5 ] ] ], 'to_pdl';
is PerCUDA::array([0.5], type => 'f16')->to_pdl->at(0), 0.5, 'of half floats';

is PerCUDA::array(sequence(short, 3, 2)->slice('1:2')) . q{}, '[[1, 2], [4, 5]]', 'a typed array from an ndarray';
is_deeply [ map { $_->type } PerCUDA::array(float(1)), PerCUDA::array(pdl(1, 2), type => 'C') ], [ 'f', 'C' ],
  'has its type, or the one given';
dies_like { PerCUDA::array($flagged->setvaltobad(2)) } 'has bad values', 'and no bad values';

my $output = null;
copy_into([ 1, 2.5 ], $output);
is "$output" . $output->type, '[1 2.5]double', 'a null output takes the shape of the grid';

sub numbers_in :Kernel(size => [1]) ($out, $p) { ($out->[0], $out->[1], $out->[2]) = (max($p, 1), floor($p), min(7, ceil($p))) }
sub evens_into :Kernel ($out) { $out->[$_] = 2 * $_ for 0 .. 2; return $out }
SKIP: {
    skip q{PDL's own functions and rules hold where perl runs a sub}, 5 if engine() eq 'perl';
    is_deeply numbers_in([ 0, 0, 0 ], 2.5), [ 2.5, 2, 3 ], q{PDL's max, min, floor and ceil, of numbers};
    my $evens = evens_into($output = null);
    is "$output $evens",  '[0 2 4] [0 2 4]', 'a plain kernel fills a null output';
    is dot($part, $long), 242,               'it may read two views of one ndarray';
    dies_like { add_up($long, $part) } 'alias', 'but not write one';
    dies_like { add_up([ 1, 1 ], $long->index(pdl(3, 3))) } 'in several places',
      'or a view that repeats an element';
}

sub fill :Kernel(size => 'v') ($v, $value) { $v->[$x] = $value }
for my $bad (255, 7) {
    for my $length (4, 40) {
        my $image = zeroes(byte, $length);
        $image->badflag(1);
        $image->badvalue($bad);
        fill($image, $bad)->badflag(0);
        is $image->sum->sclr, $bad * $length, "$length stores of $bad, which is the bad value";
    }
}

my $cells     = sequence(byte, 20, 10);
my %repeating = (
    'index'              => $cells->flat->index(pdl(1, 1, 2))->dummy(0),
    'a long index'       => $cells->flat->index(pdl(0 .. 127, 0))->dummy(0),
    'dice'               => $cells->dice([ 0, 3, 0 ]),
    'lags'               => $cells->slice('0:5,(0)')->lags(0, 1, 2),
    'range'              => $cells->range(pdl([ 1, 1 ], [ 2, 1 ]), [ 2, 0 ]),
    'a dummy of a slice' => $cells->slice('*2,0:1,(0)'),
);
dies_like { stamp($repeating{$_}, 0) } 'holds one element in several places', "writing through $_"
  for sort keys %repeating;
is_deeply $cells->flat->unpdl, [ 0 .. 199 ], 'is refused, and changes nothing';
fill($cells->where($cells > 9), 1);
is $cells->sum->sclr, 45 + 190, 'a view that repeats nothing is written';

{
    my $fixed = sequence(40);

    # A stand-in for the flag of later versions of PDL.
    no warnings qw(once redefine);
    local *PDL::is_readonly = PDL->can('is_readonly') // sub ($ndarray) { $ndarray->address == $fixed->address };
    $fixed->readonly if $fixed->can('readonly');
    is copy_into($fixed, [])->[39], 39, 'a read-only ndarray is read';
    dies_like { fill($_, 0) } 'the kernel writes $v, which is read-only', 'but not written'
      for $fixed, $fixed->slice('1:2');
    dies_like { add_up([ (1) x 40 ], $fixed) } 'which is read-only', 'by a plain kernel either'
      if engine() ne 'perl';
    is $fixed->sum->sclr, 780, 'and stays as it was';
}

sub running_total :Kernel ($v) { $v->[$_] += $v->[ $_ - 1 ] for 1 .. $#$v; return $v->[-1] }
sub corner :Kernel ($m)        { return $m->at(2, 1) . $m->[1][0] }
sub greatest :Kernel ($v)      { return max($v) }
{
    local $ENV{PERCUDA_FALLBACK} = 1;
    my $root = sequence(4);
    is running_total($root->index(pdl(1, 1, 2, 1))) . " $root", '4 [0 4 3 3]',
      'perl runs a plain kernel that writes such a view';
    is corner(sequence(3, 2)), 53, 'and can use both methods and subscripts';
    is greatest($root) . q{},  4,  q{and PDL's max of an ndarray};
    dies_like { $root->[0] } 'Not an ARRAY reference', 'which work only in a marked sub';
}

done_testing;
