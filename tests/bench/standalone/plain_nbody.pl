# bench: position:d=random:32768x3 mass:d=random:32768 pull:d=zeros:32768x3
use v5.36;
use PerCUDA;

sub nbody :Kernel ($position, $mass, $pull) {
    for my $i (keys @$mass) {
        my ($ax, $ay, $az) = (0, 0, 0);
        for my $j (0 .. $#$position) {
            my ($dx, $dy, $dz) = map { $position->[$j][$_] - $position->[$i][$_] } 0 .. 2;
            my $square   = $dx**2 + $dy**2 + $dz**2 + 0.01;
            my $strength = $mass->[$j] / ($square * sqrt $square);
            $ax += $dx * $strength;
            $ay += $dy * $strength;
            $az += $dz * $strength;
        }
        $pull->[$i][0] = $ax;
        $pull->[$i][1] = $ay;
        $pull->[$i][2] = $az;
    }
}
