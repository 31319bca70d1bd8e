# Lists stay in the runtime's arrays from step to step, while serial code reads, changes, copies and nests them.
# args: [1.5,2,4,8,16.5] [[0,1],[2],[],[4,3,1],[0]] 6
# args: [1.5,2,4,8,16.5] [[0,1],[2],[],[4,3,1],[0]] 2
use v5.36;
use List::Util qw(sum);
use PerCUDA;

sub relax :Kernel ($values, $links, $steps) {
    my @now = @$values;
    my (@history, @firsts, @sparse, @totals);
    for my $step (1 .. $steps) {    # <- serial
        my @next;
        for my $i (0 .. $#now) {    # <- parallel
            my $total = $now[$i];
            $total += $now[$_] / 4 for @{ $links->[$i] };
            $next[$i] = $total;
        }
        @now = @next;
        push @firsts, $next[0] if $step == 2;
        $now[1] = -1.5 if $step == 3;
        $now[$_] *= 0.5 for 0 .. $#now;    # <- parallel
        my @halves = map { $_ > 3 ? $_ / 2 : undef } @now;
        $sparse[ 2 * $_ ] += $halves[$_] // 0.25 for 0 .. $#halves;
        push @history, \@next;
        for my $row (@history) { push @totals, sum @$row }
        $values->[$_] = $now[$_] + $next[$_] for 0 .. $#now;    # <- parallel
        return (\@now, \@totals) if $step == 5;
    }
    return (\@now, \@history, \@firsts, \@sparse, \@totals);
}
