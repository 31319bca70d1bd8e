# Block-level kernels and textures from Perl: the exports and the samples.

use v5.36;
use FindBin;
use lib "$FindBin::Bin/lib";
use Test::More;
use Testing qw(dies_like run_perl);

use List::Util qw(sum);
use PerCUDA ':block';

my $root = "$FindBin::Bin/../..";

use constant WIDTH => 4;

sub mirrored ($value) {
    my @values :Shared(WIDTH);
    $values[ thread_index(0) ] = $value;
    sync_threads();
    return $values[ WIDTH - 1 - thread_index(0) ];
}

my %options = (size => 'out', block => [WIDTH], argument => [ out => 'i' ], source => '$out->[$x] = mirrored($x)');
is_deeply scalar PerCUDA->new(%options)->run([ (0) x 4 ]), [ 3, 2, 1, 0 ], 'a runner takes a block';

dies_like { lane() } '`lane` works only inside a :Kernel sub', 'perl itself has no lanes';
dies_like { mirrored(1) } '`:Shared` works only inside a :Kernel sub', 'nor shared arrays';
dies_like { PerCUDA->import(':warp') } q{takes ':block' and ':texture', but got ':warp'}, 'an unknown tag';
{
    local $ENV{PERCUDA_ENGINE} = 'perl';
    dies_like { PerCUDA->new(%options)->run([0]) } qr/blocks[.]t:17:\d+: .* the[ ]perl[ ]engine[ ]cannot[ ]run/x,
      'the perl engine refuses at the first use';
}

sub product_at ($row, $column) {
    return sum map { (35 * $row + $_) * (18 * $_ + $column) } 0 .. 34;
}
my @corners = map { product_at(@$_) } [ 0, 0 ], [ 0, 17 ], [ 19, 0 ], [ 19, 17 ];
my $total   = sum map { product_at(int($_ / 18), $_ % 18) } 0 .. 20 * 18 - 1;
is run_perl(q{}, "$root/samples/tiled_product.pl"), "the corners are @corners\nthe sum is $total\n", 'the tiled product';
is run_perl(q{}, "$root/samples/shuffle_sum.pl"),   "1 to 1000 add up to 500500\n",                  'the sum by shuffles';
is run_perl(q{}, "$root/samples/resize.pl"),        <<'END',                                         'the resize';
  0  16  48  48  16   0
 32  48  80  87  69  60
 96 112 144 165 175 180
128 144 176 204 228 240
END

done_testing;
