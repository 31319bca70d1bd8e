# Calls in loops and in branches, of subs that call each other, and far deeper than the first stack.
# args: [0,1,5,9,70,300]
use v5.36;
no warnings qw(recursion);
use PerCUDA;

sub subsets ($chosen, $from, $room) {
    my $count = 1;
    for my $next ($from .. 6) {
        next if $next > $room;
        push @$chosen, $next;
        $count += @$chosen * subsets($chosen, $next + 1, $room - $next);
        pop @$chosen;
    }
    return $count;
}

sub down ($n) { return $n <= 0 ? 0.5 : $n % 3 ? 1 + across($n - 1) : 2 * down($n - 3) / 3 }

sub across ($n) {
    my $total = 0;
    while ($n > 0 && $total < 1) { $total += down(--$n) }
    return $n < 4 && $n > 0 ? $total + down($n - 1) : $total;
}

sub search :Kernel ($sizes) {
    my (@counts, @depths);
    for my $size (@$sizes) {    # <- parallel
        my @chosen;
        push @counts, subsets(\@chosen, 1, $size);
    }
    for my $size (@$sizes) {    # <- parallel
        push @depths, scalar down($size);
    }
    return (\@counts, \@depths);
}
