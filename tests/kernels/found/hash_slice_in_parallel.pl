# args: v=[1,2,3] line={"slope":2,"start":1}
# args: v=[1,2,3] line={"slope":2}
use v5.36;
use PerCUDA;

sub on_line ($at, $slope, $start) { return $at * $slope + ($start // 0) }

sub heights :Kernel ($v, $line) {
    my @heights;
    for my $i (keys @$v) {    # <- parallel
        $heights[$i] = on_line($v->[$i], @$line{qw(slope start)});
    }
    return @heights;
}
