# args: v=[1,2.5,1e21] name="row"
# print, say and printf, with interpolation, lists and values that change between the calls.
use v5.36;
use PerCUDA;

sub report :Kernel ($v, $name) {
    my $total = 0;
    for my $i (keys @$v) {
        $total += $v->[$i] / 3;
        print "$name $i: $v->[$i]", "\t", $total, "\n";
        printf "%-6s|%3d|%8.3f|%e%%\n", $name, $i, $v->[$i], $total;
    }
    say for @$v;
    say "@$v and ", @$v;
    say $total < 0, q{|}, $total > 0;
    say STDOUT -9**9**9;
    return;
}
