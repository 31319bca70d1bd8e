# args: v=[1,2,3] bins=[0,0]
use v5.36;
use PerCUDA;

sub refuse ($value) {
    die "no zeros\n" if $value == $value;
    die "no NaN\n";
}

sub counted :Kernel(size => 'v') ($v, $bins) {
    my $value = $v->[$x] || sqrt refuse($v->[$x]);
    $bins->[ $value % 2 ]++;
    return;
}
