# args: in:d=[[1,2],[3,4]] out:d=zeros:2x2
# args: in=[[1,2],[3,4]] out=[]
# Past either end is undef, which may be tested and replaced.
## no critic (ProhibitAmbiguousNames)
use v5.36;
use PerCUDA;

sub neighbours :Kernel(size => 'in') ($in, $out) {
    my $right = $in->[$x][ $y + 1 ];
    my $far   = $in->[$x][ $y - 3 ];
    $out->[$x][$y] = ($right // 0.5) + 10 * ($far || 7) + 100 * !$in->[$x][9] + 1000 * defined $in->[ $x + 1 ];
}
