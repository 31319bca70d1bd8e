# args: position:d=iota:139x3 mass:f=iota:139 pull:d=zeros:139x2 n=70 first=5
use v5.36;
use PerCUDA;

sub bodies :Kernel(size => ['n']) ($position, $mass, $pull, $n, $first) {
    my $i = $x + $first;
    my ($ax, $ay) = (0, 0);
    for my $j (0 .. $#$position) {
        next if $j == $i;
        my ($dx, $dy) = map { $position->[$j][$_] - $position->[$i][$_] } 0, 2;
        my $r2       = $dx**2 + $dy**2;
        my $strength = $mass->[$j] / ($r2 * sqrt $r2);
        $ax += $dx * $strength;
        $ay += $dy * $strength;
    }
    $pull->[$i][0] = $ax;
    $pull->[$i][1] = $ay;
}
