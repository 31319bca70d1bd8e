# args: 600851475143
# args: 1024
# args: 1
use PerCUDA;

sub factors($) :Kernel {
	my ($n, $d, @out) = (shift, 1);
	while ($n > 1 && $d++) {
		$n /= $d, push @out, $d until $n % $d;
	}
	wantarray ? @out : \@out;
}
