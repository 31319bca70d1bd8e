# args: v=[0,1,2,3,4,5,6,7]
# splice with negative, missing and excessive lengths, and with the array itself as the replacement.
use v5.36;
use PerCUDA;

sub spliced ($v, $change) {
    my @w    = @$v;
    my @gone = $change->(\@w);
    return [ \@w, \@gone ];
}

sub splices :Kernel ($v) {
    return map { spliced($v, $_) } (
        sub ($w) { splice @$w },
        sub ($w) { splice @$w, 2, -2 },
        sub ($w) { splice @$w, 6, -5, 0.5 },
        sub ($w) { splice @$w, -3, 99 },
        sub ($w) { splice @$w, 8, 0, [8], undef },
        sub ($w) { splice @$w, 1, 1, @$w },
        sub ($w) { scalar splice @$w, 1, 3 },
        sub ($w) { scalar splice @$w, 1, 0 },
    );
}
