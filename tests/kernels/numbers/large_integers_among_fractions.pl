# args: out=[0,0,0,0,0,0] total=[0.5,9007199254740991]
# args: out=[9007199254740993,0,0] total=[0,0]
# A Perl array holds an integer that no double equals beside a double that no integer does.
use v5.36;
use PerCUDA;

sub fibonacci :Kernel(size => 'out') ($out, $total) {
    my ($this, $next) = (0, 1);
    ($this, $next) = ($next, $this + $next) for 1 .. 88 + 2 * $x;
    my @halves = ($this, 0.5);
    $out->[$x] = $halves[ $x == 1 ? 1 : 0 ];
    $total->[1] += 3;
}
