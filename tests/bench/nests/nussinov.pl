# Nussinov's table: the most base pairs that each stretch of an RNA strand can form.
# args: n=9 noise:d=random:9 seq:i=zeros:9 table:i=zeros:9x9
# bench: n=1500 noise:d=random:1500 seq:i=zeros:1500 table:i=zeros:1500x1500
use v5.36;
use List::Util qw(max);
use PerCUDA;

sub nussinov :Kernel ($n, $noise, $seq, $table) {
    # Setup: bases from 0 to 3.
    for my $i (0 .. $n - 1) {
        $seq->[$i] = int(4 * $noise->[$i]);
    }
    for my $i (reverse 0 .. $n - 1) {
        for my $j ($i + 1 .. $n - 1) {
            $table->[$i][$j] = max($table->[$i][$j], $table->[$i][ $j - 1 ]) if $j - 1 >= 0;
            $table->[$i][$j] = max($table->[$i][$j], $table->[ $i + 1 ][$j]) if $i + 1 < $n;
            if ($j - 1 >= 0 && $i + 1 < $n) {
                if ($i < $j - 1) {
                    my $pairs = $seq->[$i] + $seq->[$j] == 3 ? 1 : 0;
                    $table->[$i][$j] = max($table->[$i][$j], $table->[ $i + 1 ][ $j - 1 ] + $pairs);
                }
                else {
                    $table->[$i][$j] = max($table->[$i][$j], $table->[ $i + 1 ][ $j - 1 ]);
                }
            }
            for my $k ($i + 1 .. $j - 1) {
                $table->[$i][$j] = max($table->[$i][$j], $table->[$i][$k] + $table->[ $k + 1 ][$j]);
            }
        }
    }
    return;
}
