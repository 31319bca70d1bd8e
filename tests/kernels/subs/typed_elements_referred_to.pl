# args: v=[3,1,2] w=[5,6]
# args: v:i=[3,1,2] w=[5,6]
# args: v:C=[3,1,2] w:d=[5,6]
# A reference to an element of a typed array keeps the first value that it fetches, until it is assigned to.
use v5.36;
use PerCUDA;

sub readings :Kernel ($v, $w) {
    my ($early, $late) = (\$v->[0], \$v->[0]);
    my @readings = ($$early);
    $v->[0] = 9;
    push @readings, $$early, $$late;
    $$early = 4.5;
    push @readings, $$early, $$late;
    for my $either ($v, $w) {
        my $row = $readings[0] > 0 ? $either : $w;
        $row->[1] = 7.5;
    }
    return @readings;
}
