# args: 9 4 7 1 8 2
use PerCUDA;

sub bubble :Kernel {
    my @a = @_;
    for ($i = $#a; $i > 0; $i--) {
        for ($j = 0; $j < $i; $j++) {
            if ($a[$j] > $a[$j+1]) {
                $tmp = $a[$j]; $a[$j] = $a[$j+1]; $a[$j+1] = $tmp;
            }
        }
    }
    return(@a);
}
