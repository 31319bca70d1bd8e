# bench: position:d=random:32768x3 mass:d=random:32768 pull:d=zeros:32768x3
use v5.36;
use PerCUDA;

sub nbody :Kernel(size => 'mass') ($position, $mass, $pull) {
    my ($ax, $ay, $az) = (0, 0, 0);
    for my $j (0 .. $#$position) {
        my ($dx, $dy, $dz) = map { $position->[$j][$_] - $position->[$x][$_] } 0 .. 2;
        my $square   = $dx**2 + $dy**2 + $dz**2 + 0.01;
        my $strength = $mass->[$j] / ($square * sqrt $square);
        $ax += $dx * $strength;
        $ay += $dy * $strength;
        $az += $dz * $strength;
    }
    $pull->[$x][0] = $ax;
    $pull->[$x][1] = $ay;
    $pull->[$x][2] = $az;
}
