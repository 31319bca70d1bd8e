# args: v=[3,0,-2,1,4,-7,2]
# args: v=[]
# map gives one, two, none or a varying number of values; grep filters and counts; reverse turns a list.
## no critic (RequireBlockGrep, RequireBlockMap)
use v5.36;
use PerCUDA;

sub pipelines :Kernel ($v) {
    my @squares   = map { $_ * $_ } @$v;
    my @both      = map { ($_, -$_) } grep { $_ > 0 } @$v;
    my @odd_half  = map { $_ % 2 ? $_ / 2 : () } @$v;
    my @runs      = map { ($_) x $_ } grep $_ >= 0, @$v;
    my @pairs     = map [$_, $v->[$_]], grep { $v->[$_] < 0 } 0 .. $#$v;
    my $negatives = grep { $_ < 0 } @$v;
    return (\@squares, \@both, \@odd_half, [reverse @runs], \@pairs, $negatives);
}
